// Runs `builder hook` for a harness whose plugins are JavaScript.
// `builder dev generate` writes hooks/launcher.js from plugin/launcher.js in builder-core.
import { execFile, spawnSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";

const xdg = (name, usual) => (isAbsolute(process.env[name] ?? "") ? process.env[name] : join(homedir(), usual));
export const root = fileURLToPath(new URL("..", import.meta.url));
const state = process.env.BUILDER_HOME || join(xdg("XDG_CONFIG_HOME", ".config"), "builder");
const launcher = join(root, "bin", "builder");
// The guard's own deadline comes first.
const limit = (event) => ({ timeout: event === "pre-tool" ? 30_000 : 120_000, killSignal: "SIGKILL" });

// The launcher answers for a Python that fails. This answers for a launcher that fails.
function unchecked(harness, error) {
  const switches = join(state, "off-parts/guard");
  const isOff = [join(state, "off"), switches].some((folder) => existsSync(join(folder, "everywhere")));
  if (isOff || !existsSync(launcher)) return {};
  const fault = `its hook gave no answer (${error.signal ?? error.code ?? error.name})`;
  try {
    mkdirSync(state, { recursive: true, mode: 0o700 });
    const line = [Math.floor(Date.now() / 1000), harness, "pre-tool", `The guard held a call: ${fault}.\n`];
    appendFileSync(join(state, "hooks.log"), line.join("\t"), { mode: 0o600 });
  } catch {} // the hold stands without its log
  const quoted = `'${switches.replaceAll("'", "'\\''")}'`;
  const cause = `This call is held, because builder's guard could not check it: ${fault}.`;
  const way = `\`builder doctor\` shows the fault. This turns the guard off, and needs no Python: \`mkdir -p ${quoted} && touch ${quoted}/everywhere\`.`;
  return { refuse: `${cause} Stop and tell the person. Do not try another route. In their own terminal, ${way}`, question: `${cause} ${way}` };
}

// A hook runs in its payload's `directory`. An answer is JSON, with `refuse` for a held call.
export function hooksOf(harness) {
  const words = (event) => ["hook", event, "--harness", harness];

  function run(event, payload) {
    return new Promise((resolve, reject) => {
      const cwd = existsSync(payload.directory) ? payload.directory : undefined;
      const child = execFile(launcher, words(event), { cwd, ...limit(event) }, (error, out) => (error ? reject(error) : resolve(out.trim())));
      child.stdin.on("error", () => {});
      child.stdin.end(JSON.stringify(payload));
    });
  }

  return {
    // The session-start hook keeps a `builder` here. The plugin's own path can hold a colon.
    commands: join(xdg("XDG_DATA_HOME", ".local/share"), "builder/bin", harness),

    text: (event, payload) => run(event, payload).catch(() => ""),

    // Only a tool call waits on a hook that fails. Each other event goes on with no answer.
    async ask(event, payload) {
      try {
        return JSON.parse((await run(event, payload)) || "{}");
      } catch (error) {
        return event === "pre-tool" ? unchecked(harness, error) : {};
      }
    },

    askAtOnce(event, payload) {
      const { stdout } = spawnSync(launcher, words(event), { ...limit(event), encoding: "utf8", input: JSON.stringify(payload) });
      return JSON.parse(stdout || "{}");
    },
  };
}
