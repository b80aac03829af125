// Carries opencode's events to `builder hook`, and carries the answers back. It decides nothing.
// Only the default export can exist: opencode refuses a module that exports anything else.
import { execFile, spawnSync } from "node:child_process";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../../../..", import.meta.url));
const launcher = join(root, "bin", "builder");
// The session-start hook keeps a `builder` here. The plugin's own path can hold a colon.
const { XDG_DATA_HOME = "" } = process.env;
const commands = join(isAbsolute(XDG_DATA_HOME) ? XDG_DATA_HOME : join(homedir(), ".local/share"), "builder/bin/opencode");
const options = { encoding: "utf8", timeout: 120_000 };

async function server({ client, directory }) {
  const sessions = new Map();
  const startTexts = new Map();
  const created = new Set();
  const turns = new Map();
  const summaries = new Set();
  let settings = {};

  async function session(id) {
    if (!sessions.has(id)) {
      const found = await client.session.get({ path: { id } }).catch(() => ({}));
      if (!found.data) return { id };
      sessions.set(id, found.data);
    }
    return sessions.get(id);
  }

  async function describe(id) {
    const own = await session(id);
    let top = own;
    while (top.parentID) top = await session(top.parentID);
    return { directory, session: own, top: top.id, mcp: Object.keys(settings.mcp ?? {}) };
  }

  // A launcher that is gone, or that fails, gives no answer. It never stops the agent.
  function hook(event, payload) {
    return new Promise((resolve) => {
      const words = ["hook", event, "--harness", "opencode"];
      const child = execFile(launcher, words, options, (error, out) => resolve(error ? "" : out.trim()));
      child.stdin.on("error", () => {});
      child.stdin.end(JSON.stringify(payload));
    }).catch(() => "");
  }

  async function ask(event, input, output) {
    try {
      const said = await hook(event, { ...(await describe(input.sessionID)), input, output });
      const answer = JSON.parse(said || "{}");
      if (answer.notice) toast(answer.notice);
      return answer;
    } catch {
      return {};
    }
  }

  // `opencode run` exits as soon as its loop ends, so this cannot wait for anything.
  function stop(id) {
    const { about, agent, model } = turns.get(id);
    const words = ["hook", "stop", "--harness", "opencode"];
    const { stdout } = spawnSync(launcher, words, { ...options, input: JSON.stringify(about) });
    const { block, notice } = JSON.parse(stdout || "{}");
    if (notice) toast(notice);
    if (!block) return;
    // Without `agent`, the message would move a plan session to the build agent.
    const parts = [{ type: "text", text: block, synthetic: true }];
    client.session.prompt({ path: { id }, body: { agent, model, noReply: true, parts } }).catch(() => {});
  }

  function toast(text, style = { variant: "info" }) {
    const message = text.replace(/^builder: /, "");
    client.tui.showToast({ body: { title: "builder", message, ...style } }).catch(() => {});
  }

  async function startText(id) {
    const about = await describe(id);
    const continued = !created.delete(id);
    return hook(about.session.parentID ? "subagent-start" : "session-start", { ...about, continued });
  }

  return {
    async config(config) {
      settings = config;
      config.skills ??= {};
      (config.skills.paths ??= []).push(join(root, "skills"));
    },

    // opencode stores none of this text, so each request needs it. One text for each session
    // keeps the prompt cache valid.
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      if (!sessionID) return;
      if (!startTexts.has(sessionID)) startTexts.set(sessionID, startText(sessionID));
      const text = await startTexts.get(sessionID);
      if (text) system[0] = `${system[0] ?? ""}\n\n${text}`;
    },

    async "chat.message"(input, output) {
      // The nudge must be stored before the loop looks for a next message, so it takes no hook.
      if (output.parts.every((part) => part.synthetic) && turns.has(input.sessionID)) return;
      const { agent, model } = output.message;
      turns.set(input.sessionID, { about: await describe(input.sessionID), agent, model });
      const { context } = await ask("prompt", input, output);
      const last = output.parts.at(-1);
      if (!context || !last) return;
      const { sessionID, messageID } = last;
      output.parts.push({ id: `${last.id}b`, sessionID, messageID, type: "text", text: context, synthetic: true });
    },

    async "shell.env"({ sessionID }, { env }) {
      env.PATH = `${env.PATH ?? process.env.PATH}:${commands}`;
      if (sessionID) env.BUILDER_OPENCODE_SESSION = (await describe(sessionID)).top;
    },

    // A throw stops the call, and the model reads its message.
    async "tool.execute.before"(input, output) {
      const { refuse, question } = await ask("pre-tool", input, output);
      // opencode 1.19 shows only the refused command, in red. A toast is all that a plugin can add.
      if (question) toast(question, { variant: "warning", duration: 60_000 });
      if (refuse) throw new Error(refuse);
    },

    async "tool.execute.after"(input, output) {
      const { context } = await ask("post-tool", input, output);
      if (context && typeof output.output === "string") output.output += `\n\n${context}`;
    },

    async event({ event }) {
      if (event.type === "session.created") created.add(event.properties.sessionID);
      if (event.type === "session.compacted") startTexts.delete(event.properties.sessionID);
      const cut = event.type === "session.error" && turns.get(event.properties.sessionID);
      if (cut) hook("stop", { ...cut.about, cut: true });
      const { info, part } = event.properties ?? {};
      if (event.type === "message.updated" && info.summary === true) summaries.add(info.id);
      const ends = part?.type === "step-finish" && part.reason === "stop";
      if (ends && turns.has(part.sessionID) && !summaries.has(part.messageID)) {
        try {
          stop(part.sessionID);
        } catch {}
      }
    },
  };
}

export default { id: "builder", server };
