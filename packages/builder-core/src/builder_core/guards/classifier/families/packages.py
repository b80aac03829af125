"""Tools that publish packages, extensions, models and build results."""

from __future__ import annotations

from builder_core.guards.classifier.send import Send
from builder_core.guards.classifier.table import Tool, by_program
from builder_core.shell.command import Command

# fmt: off
TOOLS = by_program({
    "twine": Tool("upload register", where="-r --repository", name="pypi",
                  endpoint="--repository-url $TWINE_REPOSITORY_URL"),
    "uv": Tool("publish", where="--index", endpoint="--publish-url $UV_PUBLISH_URL", name="pypi"),
    "poetry pdm flit hatch rye": Tool("publish", where="-r --repository --repo", name="pypi"),
    "maturin": Tool("publish upload", endpoint="--repository-url", name="pypi"),
    "devpi": Tool("upload push remove", where="--index"),
    "anaconda": Tool("upload remove copy move", where="-u --user"),
    "pixi rattler-build": Tool("upload publish"),
    "cargo": Tool(
        "publish yank owner.* release workspaces|ws.publish lambda|shuttle.deploy"
        " xtask|make.publish|deploy",
        "release.changes|config|version|hook|replace|commit|tag", dry="-n --list -l",
        where="--registry, -p --package", endpoint="--index"),
    "release-plz": Tool("release release-pr"),
    "gem": Tool("push yank", endpoint="--host"),
    "dotnet": Tool("nuget.push|delete", endpoint="-s --source", name="nuget"),
    "nuget choco": Tool("push delete", endpoint="-Source -source -s --source"),
    "mix rebar3 gleam": Tool("publish hex.publish|retire docs.publish", name="hex"),
    "dart flutter": Tool("pub.publish", dry="-n", endpoint="--server", name="pub"),
    "pod": Tool("trunk.push|delete|deprecate|add-owner|remove-owner|register repo.push"),
    "swift": Tool("package-registry.publish", endpoint="--url"),
    "cabal stack luarocks": Tool("upload", name="package"),
    "conan": Tool("upload", where="-r --remote"),
    "jsr": Tool("publish"),
    "opam": Tool("publish"),
    "dput cpan-upload": Tool("*", dry="-s --simulate"),
    "vsce ovsx": Tool("publish unpublish"),
    "web-ext": Tool("sign"),
    "clasp": Tool("push deploy undeploy create run"),
    "lerna changeset": Tool("publish", endpoint="--registry", name="npm"),
    "semantic-release": Tool(". publish version", "changelog", dry="-d --noop --print --no-push"),
    "release-it np": Tool(". *", dry="-d --preview --release-version --changelog", name="npm"),
    "release-please": Tool("release-pr github-release", where="--repo-url"),
    "goreleaser": Tool(". release publish announce continue", dry="--snapshot --skip-publish -v",
                       valued="-f --config --skip"),
    "jreleaser": Tool("release full-release deploy publish upload announce"),
    "gh-pages": Tool(". *", dry="-n --no-push"),
    "ghp-import": Tool(flags="-p --push -np"),
    "mkdocs": Tool("gh-deploy"),
    "mike": Tool(flags="-p --push"),
    "snapcraft charmcraft": Tool("upload push release promote close register"),
    "cachix attic": Tool("push pin watch-store watch-exec", operand=True),
    "buf": Tool("push registry.*.create|delete"),
    "ansible-galaxy": Tool("collection.publish role.import|delete", endpoint="-s --server"),
    "vagrant": Tool("cloud.publish cloud.*.create|delete|update|upload|release push"),
    "jf jfrog": Tool("rt.u|upload|del|delete|cp|copy|mv|move|bp|build-publish|bpr docker.push"
                     " npm.publish", endpoint="--url"),
    "cloudsmith package_cloud fury": Tool("push upload delete yank promote copy move"),
    "hf huggingface-cli": Tool(
        "upload upload-large-folder repo|repos|repo-files.create|delete|move tag jobs.run|cancel"
        " repo.tag|branch.create|delete", dry="--list -l", valued="--repo-type", operand=True),
    "ollama cog": Tool("push", operand=True),
    "dvc": Tool("push exp.push", where="-r --remote", kind="copy"),
    "wandb": Tool("sync artifact.put sweep launch", kind="copy"),
    "kaggle": Tool("*.submit|create|version|push|update|delete"),
    "codecov codecovcli coveralls": Tool(". upload-process do-upload upload-coverage", dry="-d",
                                         valued="-f -t -F --file --token", kind="copy"),
    "chromatic sonar-scanner": Tool(". *", kind="copy"),
    "eas": Tool("submit update deploy build env|secret.create|delete|update|push metadata.push",
                "build|update.list|view|configure|inspect|run|version", dry="--local"),
    "expo": Tool("publish upload"),
    "fastlane": Tool("*.beta|release|deploy|upload|publish beta release deploy deliver supply pilot"
                     " upload_to_testflight upload_to_app_store upload_to_play_store",
                     "pilot.list|builds deliver|supply.init|download_metadata"),
    "xcrun": Tool("notarytool.submit", flags="--upload-app --upload-package"),
    "butler": Tool("push"),
    "crowdin tx lokalise2 phrase": Tool("push upload *.upload", kind="copy"),
})
# fmt: on


def sends(command: Command) -> list[Send]:
    program, words = command.program, command.words
    if program == "mix" and len(words) > 1:
        # Its tasks have dots in their names.
        command = type(command)([program, *words[1].split("."), *words[2:]], cwd=command.cwd)
    tool = TOOLS[program]
    call = tool.parse(command)
    first = call.operands[:1]
    if first == ["owner"] and call.has("-a", "--add", "-r", "--remove"):
        return call.send("publish", f"{tool.name}:", call.operands[-1], why="it changes the owners")
    if program == "cargo" and first == ["release"] and not call.has("-x", "--execute"):
        return []
    if program == "goreleaser" and any("publish" in skip for skip in call.values("--skip")):
        return []
    return tool.judge(command, "publish")
