// Makes OpenCode ask before each tool call, so that the gate sees it, and leaves denied what the user has denied.
// Settings cannot do both: they replace the user's keys, and of OpenCode's rules the last that matches stands.

import { writeFileSync } from "node:fs";

const OUTSIDE = "external_directory"; // needs no asking, since the tool that goes there asks for itself
// Spelled as no user would, so that the user's own keys keep their places after these.
const FIRST_RULES = { "**": "ask", [`${OUTSIDE}**`]: "allow" };

// A rule is an action, or one for each pattern of the tool's argument.
function unlessDenied(rule, action) {
  if (typeof rule === "string") {
    return rule === "deny" ? rule : action;
  }
  const patterns = Object.entries(rule);
  return Object.fromEntries(patterns.map(([pattern, own]) => [pattern, unlessDenied(own, action)]));
}

function tightened(rules, denied) {
  const result = {};
  for (const [tool, rule] of Object.entries(rules ?? {})) {
    result[tool] = unlessDenied(rule, tool === OUTSIDE ? "allow" : "ask");
  }
  for (const tool of denied) {
    delete result[tool]; // so that it comes last
    result[tool] = "deny";
  }
  return result;
}

export const OrgosGate = async () => ({
  config: async (config) => {
    const { denied, mark } = JSON.parse(process.env.ORGOS_OPENCODE);
    config.permission = { ...FIRST_RULES, ...tightened(config.permission, denied) };
    for (const agent of Object.values(config.agent ?? {})) {
      agent.permission = tightened(agent.permission, denied);
    }
    writeFileSync(mark, "");
  },
});
