import { parse, TomlError } from 'smol-toml';
import { type Invocation, isOurServer } from '../setup/commands.ts';
import type { Patch } from '../setup/installer.ts';
import { lineEnding } from '../setup/json-text.ts';

/** The server's table and its sub-tables: a header with the lines up to a blank one, a comment or the next header. */
const OUR_TABLES = /(\r?\n)?^\[mcp_servers\.waymark[.\]].*(?:\r?\n[^[#\r\n].*)*(\r?\n)?/gm;

function registered(text: string): unknown {
  try {
    return (parse(text.replace(/^\uFEFF/, '')).mcp_servers as Record<string, unknown> | undefined)?.waymark;
  } catch (error) {
    throw error instanceof TomlError ? new Error(`it is not valid TOML (line ${error.line})`, { cause: error }) : error;
  }
}

/** A JSON string is also a TOML string. */
function table({ command, args, env }: Invocation, eol: string): string {
  const variables = Object.entries(env).map(([name, value]) => `${name} = ${JSON.stringify(value)}`);
  return [
    '[mcp_servers.waymark]',
    `command = ${JSON.stringify(command)}`,
    `args = [${args.map((arg) => JSON.stringify(arg)).join(', ')}]`,
    `env = { ${variables.join(', ')} }`,
    // Codex passes a server only the variables that it asks for, and the hooks on tool calls run there.
    'env_vars = ["WAYMARK_DISABLE", "WAYMARK_HOOK_WAIT_MS"]',
    '',
  ].join(eol);
}

/** Takes the line break before a table too, unless that would join the lines on either side. */
function withoutTables(text: string): string {
  return text.replace(OUR_TABLES, (found: string, before: string | undefined, _after, at: number) =>
    at === 0 || text[at - 1] === '\n' || at + found.length === text.length ? '' : (before ?? ''),
  );
}

/** Codex keeps its MCP servers in TOML. The table is added as text, since writing parsed TOML would lose comments. */
export function mcpTable(path: string, server: Invocation): Patch {
  return {
    path,
    what: 'MCP server',
    apply(text, undo) {
      const current = text ?? '';
      const eol = lineEnding(current);
      const entry = registered(current);
      if (current.includes(table(server, eol)) || (entry && !isOurServer(entry))) return current;
      if (!text) undo.blankFile = text;
      const rest = withoutTables(current);
      const result = `${rest}${rest && eol}${table(server, eol)}`;
      registered(result);
      return result;
    },
    remove(text, undo) {
      if (!isOurServer(registered(text))) return text;
      const rest = withoutTables(text);
      registered(rest);
      return rest === '' && undo.blankFile === null ? null : rest;
    },
  };
}
