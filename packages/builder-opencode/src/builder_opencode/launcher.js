// What both major versions of opencode need to run `builder hook`.
import { hooksOf } from "../../../../hooks/launcher.js";

export { root } from "../../../../hooks/launcher.js";
const hooks = hooksOf("opencode");
export const { ask, askAtOnce, commands } = hooks;

export function startText(about, continued) {
  return hooks.text(about.session.parentID ? "subagent-start" : "session-start", { ...about, continued });
}

// The toasts that an answer asks for. opencode shows a refused call with no reason.
export function toasts({ notice, question }) {
  const toast = (text, style) => (text ? [{ title: "builder", message: text.replace(/^builder: /, ""), ...style }] : []);
  return [...toast(notice, { variant: "info" }), ...toast(question, { variant: "warning", duration: 60_000 })];
}

// Gives a function from a session's id to its record and the id of its top-level session.
export function lineage(get) {
  const sessions = new Map();
  async function session(id) {
    if (!sessions.has(id)) {
      const found = await get(id).catch(() => {});
      if (!found) return { id };
      sessions.set(id, found);
    }
    return sessions.get(id);
  }
  return async (id) => {
    const own = await session(id);
    let top = own;
    while (top.parentID) top = await session(top.parentID);
    return { session: own, top: top.id };
  };
}
