"""Find the family that knows a call, and ask it what the call sends."""

from __future__ import annotations

from builder_core.shell.command import AFTER_UNKNOWN, Command

TYPE_CHECKING = False
if TYPE_CHECKING:
    from builder_core.guards.classifier.send import Send
    from builder_core.harness.events import Tool

#: The programs of each module in `families/`.
FAMILIES = {
    "git": "git",
    "forge": "gh glab hub tea",
    "http": "curl wget http https xh xhs curlie httpie grpcurl",
    "tasks": """
        npm pnpm yarn bun make gmake just task go-task rake gradle gradlew mvn mvnw sbt mill lein
        ant invoke inv fab poe doit mage grunt gulp tox nox turbo nx moon mise composer bazel
        bazelisk
    """,
    "interpreters": "python pypy node nodejs tsx ts-node deno go ruby perl php Rscript pwsh zx",
    "packages": """
        twine uv poetry pdm flit hatch rye maturin devpi anaconda pixi rattler-build cargo
        release-plz gem dotnet nuget choco mix rebar3 gleam dart flutter pod swift cabal stack
        luarocks conan jsr opam dput cpan-upload vsce ovsx web-ext clasp lerna changeset
        semantic-release release-it np release-please goreleaser jreleaser gh-pages ghp-import
        mkdocs mike snapcraft charmcraft cachix attic buf ansible-galaxy vagrant jf jfrog cloudsmith
        package_cloud fury hf huggingface-cli ollama cog dvc wandb kaggle codecov codecovcli
        coveralls chromatic sonar-scanner eas expo fastlane xcrun butler crowdin tx lokalise2 phrase
    """,
    "containers": """
        docker podman nerdctl buildah finch docker-compose podman-compose skopeo crane gcrane oras
        regctl cosign notation ko pack earthly depot
    """,
    "clouds": """
        aws gcloud az doctl hcloud scw linode-cli linode vultr-cli civo exo oci ibmcloud openstack
        aliyun yc upctl eksctl kops bq databricks
    """,
    "clusters": """
        kubectl oc k kubecolor helm helmfile skaffold devspace tilt flux istioctl cilium kapp tk
        velero argo kn tkn
    """,
    "deploys": """
        terraform tofu terragrunt tf pulumi cdk cdktf sam serverless sls sst azd packer amplify eb
        copilot chalice zappa ansible-playbook ansible salt knife cap kamal nomad consul vault bao
        argocd vercel vc netlify ntl fly flyctl heroku wrangler firebase supabase railway render
        koyeb northflank dokku scalingo clever platform upsun aptible cf surge deployctl convex
        modal sky shopify cloudflared ngrok
    """,
    "services": """
        jira acli linear asana trello todoist notion confluence pd opsgenie datadog-ci dog newrelic
        ldcli auth0 okta contentful twilio gcalcli gam bk travis drone neonctl neon turso pscale
        atlas confluent fastly flarectl sf sfdx hs m365 snow stripe sentry-cli doppler infisical op
        bw circleci buildkite-agent snyk temporal etcdctl amtool nats rabbitmqadmin rpk
        mosquitto_pub kafka-console-producer kcat kafkacat kafka-topics kafka-configs
        kafka-consumer-groups dbt ldapadd ldapmodify ldapdelete ldappasswd nsupdate tailscale ghr
        svn hg sl fossil bzr pijul darcs jj p4 gt git-lfs git-review bd beads br beans backlog
        task-master git-bug
    """,
    "remote": """
        ssh autossh mosh scp rsync sftp ftp lftp smbclient ssh-copy-id pssh parallel-ssh pdsh nc
        ncat netcat socat websocat wscat telnet openssl
    """,
    "storage": """
        rclone gsutil s3cmd s5cmd mc mcli azcopy b2 restic borg gdrive dbxcli croc wormhole ffsend
    """,
    "messages": """
        mail mailx s-nail sendmail msmtp ssmtp mutt neomutt swaks sendemail sendEmail apprise slack
        slack-cli slackcat telegram-send ntfy signal-cli himalaya toot keybase gotify
        matrix-commander pastebinit wgetpaste
    """,
    "databases": """
        psql pgcli usql pg_restore createdb dropdb createuser dropuser vacuumdb reindexdb pgbench
        mysql mariadb mycli mysqladmin mysqlimport mongosh mongo mongorestore mongoimport redis-cli
        valkey-cli sqlcmd clickhouse-client clickhouse cockroach cqlsh cypher-shell snowsql trino
        presto influx prisma drizzle-kit alembic flyway liquibase dbmate goose migrate sqlx diesel
        knex sequelize
    """,
}
INDEX = {program: family for family, names in FAMILIES.items() for program in names.split()}

#: These never send, and their arguments can be any word, so the fallback must not read them.
_LOCAL = """
    : . [ [[ alias awk base64 basename bash bat black brew cat cd chmod chown clang cmake cmp code
    column comm command cp cut date declare df diff dig dirname du echo ed egrep emacs env eslint
    exit export false fd fgrep file find for gawk gcc grep gunzip gzip hash head history info jest
    jq kill killall less ln local locate ls lsof man mkdir mktemp more mv mypy nano nl nslookup nvim
    open patch pgrep ping pip pipx pkill popd prettier printenv printf ps pushd pwd pyright pytest
    read readlink realpath return rg rm rmdir rspec ruff rustc sed seq set sh shellcheck shift sleep
    sort source sqlite stat tac tail tar tee test tldr touch tr trap tree true tsc type uname uniq
    unittest unset unzip vi vim vitest wait wc whatis whereis which xz yq zip zsh ack ag apropos apt
    apt-get apt-cache apk dnf yum conda mamba micromamba rustup systemctl journalctl launchctl tmux
    screen adb notify-send osascript say logger pre-commit husky lefthook builder kind minikube k3d
    awslocal tflocal cdklocal samlocal localstack act ctest ninja meson xcodebuild mocha phpunit
    playwright cypress duckdb lsb_release hugo jekyll direnv help whoami ffmpeg gpg ssh-keygen
    7z cloc tokei eza exa ncdu dust stow yalc shadcn dbus-send zfs btrfs virsh flake8 bandit biome
    git-upload-pack git-upload-archive workmux dmux cmux agent-deck claude-squad ntm
    ssh-agent concurrently builder_core builder_core.cli
"""
_LOCAL_PROGRAMS = frozenset(_LOCAL.split())
_OWN_FOLDERS = {"git": "git.verbs", "forge": "forge.verbs", "http": "http.clients"}


def module_of(family: str | None) -> str:
    name = _OWN_FOLDERS.get(family, f"families.{family}") if family else "fallback"
    return f"{__package__}.{name}"


def of_command(command: Command) -> list[Send]:
    found: list[Send] = []
    if any(path.startswith(("/dev/tcp/", "/dev/udp/")) for path in command.writes):
        from builder_core.guards.classifier.families.remote import redirects

        found = redirects(command)
    program = command.program
    # python3.12 is python, and Kafka's tools are installed with an ending or without.
    plain = program.rstrip("0123456789.")
    if not program or plain in _LOCAL_PROGRAMS or program in _LOCAL_PROGRAMS:
        return found
    family = INDEX.get(program.removesuffix(".sh") if program.startswith("kafka-") else program)
    if family is None and INDEX.get(plain) == "interpreters":
        family = "interpreters"
    if family is None and command.via[-1:] == (AFTER_UNKNOWN,):
        return found  # the word is as likely to be a file, as in `$EDITOR deploy.sh`
    module = __import__(module_of(family), fromlist=["sends"])
    found += module.sends(command)
    return found


def of_tool(tool: Tool, cwd: str) -> list[Send]:
    if not tool.sends:
        return of_mcp(tool.server, tool.name, tool.arguments, cwd)
    from builder_core.guards.classifier import mcp

    return [mcp.built_in(tool, cwd)]


def of_mcp(
    server: str, tool: str, arguments: dict[str, object], cwd: str | None = None
) -> list[Send]:
    """`server` is empty where the harness does not tell it apart from the tool's name."""
    from builder_core.guards.classifier import mcp

    arguments = arguments if isinstance(arguments, dict) else {}
    found = mcp.sends(server, tool, arguments)
    if found:
        from builder_core.guards.classifier.forge import tools

        return [tools.mark(send, arguments, cwd) for send in found]
    return found
