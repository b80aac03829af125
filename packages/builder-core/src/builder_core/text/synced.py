"""Where sync notes the files that it wrote in a clone, and how it knows them again."""

import hashlib

LOCAL_FOLDER = ".builder/local"
LOCAL = f"{LOCAL_FOLDER}/sync.json"


def of_text(text: str) -> str:
    """git can change line ends in a teammate's clone, so they do not count."""
    plain = text.replace("\r\n", "\n").encode("utf-8", "surrogateescape")
    return hashlib.sha256(plain).hexdigest()[:16]
