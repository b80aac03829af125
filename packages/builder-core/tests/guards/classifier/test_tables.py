"""The grammar of each family. The commands are data: nothing runs them."""

import importlib

import pytest

from builder_core.guards.classifier import classify
from support.sends import lines, sends

SENDS = """
    npm publish --dry-run=false => publish npm:shop
    npm --loglevel warn publish --registry https://u:pw@example.com/ => publish npm:example.com
    yarn workspace core npm publish => publish npm:shop
    npm deprecate widgets@1 old => publish npm:shop
    poetry publish --build -r internal => publish pypi:internal
    cargo +nightly yank --version 1.0.0 => publish cargo:shop
    cargo owner --add ada widgets => publish cargo:widgets
    dotnet nuget push a.nupkg -s https://feed.example.com/v3 => publish nuget:feed.example.com/v3
    mix hex.publish --yes => publish hex:shop
    ./mvnw -B clean deploy => publish maven:shop
    deno publish => publish jsr:shop
    npx semantic-release => publish semantic-release:shop
    goreleaser release --clean => publish goreleaser:shop
    hf upload acme/model ./out => publish hf:acme/model
    podman push app docker://r.example.com/app:1 => publish image:r.example.com/app:1
    docker build -o type=image,name=r.example.com/a,push=true . => publish image:r.example.com/a
    docker compose -f a.yml push => publish image:shop
    skopeo copy oci:out docker://r.example.com/a => publish image:r.example.com/a
    DOCKER_HOST=ssh://me@box.example.com docker compose up -d => remote docker:box.example.com
    docker compose exec -T app psql -h db.example.com -c 'drop table a' => database postgres://db.example.com
    docker run --rm -v a:/a amazon/aws-cli s3 rm s3://b/k => copy aws:s3://b/k
    aws s3 sync . s3://site --exclude '*.map' --delete => copy aws:s3://site
    aws --profile prod sqs send-message --queue-url x => cloud aws:prod/sqs
    gcloud --project p compute instances delete list => cloud gcloud:p/compute
    gcloud pubsub topics publish t --message hi => cloud gcloud:default/pubsub
    gcloud run deploy list-api => cloud gcloud:default/run
    gcloud scheduler jobs run nightly => cloud gcloud:default/scheduler
    gcloud secrets versions add key => cloud gcloud:default/secrets
    yarn vercel --prod => cloud vercel:shop
    echo a | kcat -b broker -t events => message kafka:broker/events
    gcloud storage cp a gs://b/a => copy gcloud:gs://b/a
    az deployment group create -g shop => cloud az:shop/deployment
    doctl compute droplet create web => cloud doctl:default/compute
    bq query 'DELETE FROM a.b WHERE true' => database bq:default
    kubectl --context prod -n web exec api -- rm -rf /cache => cloud kubectl:prod/web
    kubectl apply --dry-run=none -f a.yml --context prod => cloud kubectl:prod
    helm uninstall api --kube-context prod => cloud kubectl:prod
    terraform -chdir=infra state rm a.b => cloud terraform:infra
    pulumi up -y -s prod => cloud pulumi:prod
    ansible-playbook -i prod site.yml => remote ansible:prod
    heroku config:set A=1 -a shop => cloud heroku:shop
    heroku ps:scale web=2 -a shop => cloud heroku:shop
    fly secrets set A=1 -a api => cloud fly:api
    netlify deploy --prod => cloud netlify:shop
    wrangler d1 execute db --remote --command 'delete from a' => cloud wrangler:shop
    firebase deploy --only hosting -P p => cloud firebase:p
    supabase db push => cloud supabase:shop
    vault kv put secret/a b=c => cloud vault:default
    jira issue comment add A-1 hi => cloud jira:default
    stripe refunds create --charge c => cloud stripe:default
    ssh -p 22 me@web.example.com -t 'ls; rm a' => remote web.example.com
    ssh web 'sed -i s/a/b/ f' => remote web
    ssh web bash -s < setup.sh => remote web
    scp -P 22 a me@web:/srv/ => copy web:/srv/
    echo 'put a' | sftp me@web => copy web
    lftp -e 'mirror -R out /; quit' ftp://u:secret@web => copy web
    rclone copy out drive:backup --progress => copy rclone:drive:backup
    gsutil -m rsync -r out gs://b => copy gsutil:gs://b
    restic -r s3:s3.example.com/b backup . => copy backup:s3:s3.example.com/b
    restic -r rest:https://u:secret@web/b backup . => copy backup:rest:https://web/b
    nc web.example.com 9000 < a => remote web.example.com
    echo hi > /dev/tcp/web.example.com/9000 => remote web.example.com
    mutt -s hi -a f -- ada@example.com < b => message mail:ada@example.com
    swaks --to ada@example.com --server mx.example.com => message mail:ada@example.com
    psql postgres://u:secret@db.example.com/shop -f a.sql => database postgres://db.example.com/shop
    PGHOST=db psql -Atc 'with a as (delete from b) select 1' => database postgres://db
    mysql -hdb -psecret shop < a.sql => database mysql://db/shop
    mongosh mongodb://db/shop --eval 'db.a.deleteMany({})' => database mongodb://db/shop
    redis-cli -u redis://:secret@cache flushall => database redis://cache
    DATABASE_URL=postgres://db/shop npx prisma migrate deploy => database database://db/shop
"""
QUIET = """
    npm dist-tag ls widgets
    npm help publish
    cargo publish -n
    cargo build --release
    cargo release patch
    cargo owner --list widgets
    dotnet publish -c Release
    dotnet nuget push a.nupkg -s ./feed
    goreleaser release --snapshot
    goreleaser check
    mvn clean install
    pnpm --filter api deploy out
    docker run --rm alpine echo push
    docker compose exec app psql -h db -c 'drop table a'
    docker --context prod ps
    docker buildx build --push -t localhost:5000/a .
    skopeo copy docker://r.example.com/a oci:out
    aws --endpoint-url http://localhost:4566 sqs create-queue --queue-name a
    aws logs tail /a --follow
    aws eks update-kubeconfig --name a
    aws s3 cp s3://b/k - --region x
    aws ec2 run-instances help
    gcloud config set project p
    gcloud deploy releases list
    gcloud container clusters get-credentials c
    gcloud compute ssh vm --command uptime
    az network dns record-set a list
    az network private-dns link vnet list
    az account set -s a
    az deployment group what-if -g a
    bq query 'select 1'
    kubectl --context kind-dev apply -f a.yml
    kubectl config set-context a
    kubectl auth can-i delete pods
    kubectl exec api -- cat /etc/hosts
    kubectl cp api:/a ./a
    helm upgrade a ./c --dry-run
    helm repo update
    terraform state list
    terraform plan -destroy
    ansible-playbook site.yml --check
    ansible all -m ping
    heroku logs --tail
    heroku config:get A
    vercel env pull
    vercel --version
    wrangler d1 execute db --command 'delete from a'
    firebase emulators:start
    supabase db reset
    jira issue list
    ssh web 'sudo journalctl -u api | tail -5; docker compose ps; df -h 2>/dev/null'
    ssh -T git@git.example.com
    ssh -fNL 5432:localhost:5432 web
    ssh localhost touch a
    rclone sync drive:a ./a
    gsutil cp gs://b/a .
    nc -zv web.example.com 443
    echo | openssl s_client -connect web.example.com:443
    echo > /dev/tcp/web.example.com/22
    psql -c 'drop table a'
    psql -h db -c "select 'delete'" -c '\\dt'
    mysql -h db -e 'show create table a'
    mongosh mongodb://db/a --eval 'db.a.find({updated: 1})'
    redis-cli -h cache config get maxmemory
    npx prisma migrate dev
"""


@pytest.mark.parametrize("line", lines(SENDS))
def test_a_send_has_its_kind_and_destination(line):
    text, expected = line.split(" => ")
    assert [f"{send.kind} {send.destination}" for send in sends(text)] == [expected]


@pytest.mark.parametrize("text", lines(QUIET))
def test_reads_dry_runs_and_local_work_pass(text):
    assert [send.why for send in sends(text)] == []


@pytest.mark.parametrize(
    "text", ['docker push "$IMAGE"', 'scp a "$HOST":/srv', 'psql "$DATABASE_URL" -f a.sql']
)
def test_an_unknown_value_makes_the_destination_inexact(text):
    assert [send.exact for send in sends(text)] == [False]


def test_the_kubeconfig_names_the_context(tmp_path):
    text = "KUBECONFIG=config kubectl delete pod a"
    assert [send.exact for send in sends(text, tmp_path)] == [False]
    (tmp_path / "config").write_text("kind: Config\ncurrent-context: minikube\n")
    assert sends(text, tmp_path) == []
    (tmp_path / "config").write_text('current-context: "prod"\n')
    assert [send.destination for send in sends(text, tmp_path)] == ["kubectl:prod"]


def test_containers_nested_without_end_are_held():
    assert [send.exact for send in sends("docker exec a " * 2000 + "ls")] == [False]


def test_the_index_names_each_tool_once():
    names = " ".join(classify.FAMILIES.values()).split()
    assert len(names) == len(set(names))
    assert not classify._LOCAL_PROGRAMS.intersection(names)
    for family in classify.FAMILIES:
        module = importlib.import_module(classify.module_of(family))
        assert {classify.INDEX.get(name) for name in getattr(module, "TOOLS", ())} <= {family}
