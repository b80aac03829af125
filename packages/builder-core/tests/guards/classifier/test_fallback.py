"""Programs, scripts and tasks that no table knows. The commands are data: nothing runs them."""

import pytest

from support.sends import lines, sends

SENDS = """
    ./deploy.sh production
    bash scripts/release.sh
    python3.12 scripts/publish.py --tag v1
    node tools/upload-assets.mjs
    python post_to_slack.py
    python manage.py send_invoices
    go run ./cmd/deploy
    make -C site build deploy ENV=prod
    make docker-push
    make build-and-push
    just release 1.2
    task deploy:staging
    npm run deploy:prod
    yarn release
    ./gradlew :app:publishReleaseBundle
    bundle exec rake release
    nx run web:deploy
    tox -e publish
    acmectl deploy --env prod
    acmectl apps publish web
    acmectl ticket create --title Broken
    acmectl users delete 7 --server https://api.example.com
    acmectl build --push
    python -c 'import requests; requests.post("https://api.example.com/a", json={})'
    node -e 'fetch("https://api.example.com/a", {method: "DELETE"})'
"""
QUIET = """
    pytest tests/test_deploy.py
    python tests/test_deploy.py
    python -m unittest deploy
    cat deploy.sh
    grep push a
    chmod +x deploy.sh
    bash -n deploy.sh
    ./deploy.sh --dry-run
    ./deploy.sh --help
    ./deploy.sh status
    DRY_RUN=1 ./deploy.sh
    ./scripts/check-release.sh
    python post_process.py
    python scripts/generate_release_notes.py
    make test-deploy
    make -n deploy
    make release-notes
    make deploy-local
    make build-release
    make build/release/app.o
    npm run build:prod
    npm run start:prod
    npm run test -- deploy
    yarn add deploy
    just test deploy
    ./gradlew assembleRelease publishToMavenLocal
    go test ./deploy
    rails generate model Post
    pipenv install --deploy
    acmectl release list
    acmectl create app
    acmectl deploy --url http://localhost:8080
    acmectl "please deploy this"
    acmectl deploy.yaml
    python -c 'import requests; requests.post("http://localhost/a")'
    python -c 'import requests; requests.get("https://api.example.com/a")'
    python -c 'print("requests.post(a)", "https://api.example.com/a")'
"""


@pytest.mark.parametrize("text", lines(SENDS))
def test_a_sending_verb_counts(text):
    assert len(sends(text)) == 1


@pytest.mark.parametrize("text", lines(QUIET))
def test_nouns_files_and_prose_are_not_verbs(text):
    assert [send.why for send in sends(text)] == []


def test_the_destination_is_the_name_without_the_payload():
    found = sends("./a/deploy.sh --token secret; pnpm deploy:web; acmectl send hunter2")
    expected = ["deploy.sh", "npm run deploy:web", "acmectl send"]
    assert [send.destination for send in found] == expected
