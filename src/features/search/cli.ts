import { isAbsolute, relative } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { plural, printable } from '../../base/text.ts';
import { command, daemon, type ScopeOptions, scopeOf, wholeNumber, withScope } from '../../cli/action.ts';
import { asText, print } from '../../cli/output.ts';
import type { CapsuleView } from '../../protocol/capsule.ts';
import type { Params } from '../../protocol/methods.ts';
import type { Answer, Filters } from './api.ts';
import { presentCapsules } from './present.ts';

interface FilterOptions extends ScopeOptions, Pick<Filters, 'symbol' | 'emotion' | 'failureMode' | 'source'> {
  file?: string;
  since?: number;
  until?: number;
  agent?: string;
  session?: string;
  limit?: number;
}

type QueryOptions = FilterOptions & Pick<Params<'query'>, 'mode' | 'rerank'> & { answer?: boolean };

/** Capsules asked of the daemon at a time. */
const PAGE = 200;
const HOUR_MS = 3_600_000;
const UNIT_MS: Record<string, number> = { m: HOUR_MS / 60, h: HOUR_MS, d: 24 * HOUR_MS, w: 7 * 24 * HOUR_MS };

/** Parses an age such as `3d`, a local date, which stands for its `timeOfDay`, or a date with a time. */
function moment(timeOfDay: string): (text: string) => number {
  return (text) => {
    const [, count, unit = ''] = /^(\d{1,6})([mhdw])$/.exec(text) ?? [];
    if (count) return Math.max(0, Date.now() - Number(count) * (UNIT_MS[unit] ?? 0));
    const [, date, time] = /^(\d{4}-\d\d-\d\d)(?:[T ](.+))?$/.exec(text) ?? [];
    const tsMs = Date.parse(`${date}T${time ?? timeOfDay}`);
    // Date.parse takes the 31st of any month.
    if (tsMs >= 0 && new Date(`${date}`).toISOString().startsWith(`${date}`)) return tsMs;
    throw new InvalidArgumentError('Expected a date such as 2026-03-09 or 2026-03-09T14:00, or an age such as 3d.');
  };
}

function withFilters(target: Command, limit: number): Command {
  return withScope(target)
    .option('-n, --limit <count>', `at most this many (default: ${limit})`, wholeNumber)
    .addOption(new Option('--file <path>', 'only what touched or names this file or folder').conflicts('symbol'))
    .option('--symbol <name>', 'only what names this identifier')
    .option('--since <when>', 'from this date (2026-03-09) or age (30m, 12h, 3d, 2w)', moment('00:00'))
    .option('--until <when>', 'up to and including this date or age', moment('23:59:59.999'))
    .option('--agent <kind>', 'only turns of this agent, such as claude')
    .option('--session <id>', 'only turns of this session')
    .option('--emotion <label>', 'only turns in which the user felt this, such as frustration')
    .option('--failure-mode <mode>', 'only turns that went wrong in this way, such as retry_spiral')
    .option('--source <kind>', 'only turn, git, note, doc or checkpoint');
}

function paramsOf(options: FilterOptions): Params<'list'> {
  const { file, symbol, since, until, agent, session, emotion, failureMode, source, limit } = options;
  return {
    ...scopeOf(options),
    symbol: file && isAbsolute(file) ? relative(process.cwd(), file).replace(/^(\.\.[\\/])+/, '') : (file ?? symbol),
    sinceMs: since,
    untilMs: until,
    agentKind: agent,
    agentSessionId: session,
    emotion,
    failureMode,
    source,
    limit,
  };
}

async function listPages(params: Params<'list'>, offset: number, limit: number): Promise<CapsuleView[]> {
  const capsules: CapsuleView[] = [];
  for (;;) {
    const size = Math.min(PAGE, limit - capsules.length);
    const page = await daemon.request('list', { ...params, offset: offset + capsules.length, limit: size });
    if (capsules.push(...page) === limit || page.length < size) return capsules;
  }
}

function renderAnswer({ answer, citations }: Answer, named?: boolean): string {
  const sources = citations.map((hit, index) => `[${index + 1}] ${asText(presentCapsules([hit], named))}`);
  return [printable(answer), ...sources].join('\n\n');
}

function nothing(what: string, { all }: ScopeOptions): string {
  return all ? `${what}.` : `${what} in this workspace. --all looks in every one.`;
}

export function addSearchCommands(program: Command): void {
  const examples = ['query why did we drop Redis', 'query timeout --file src/api --since 2w'];
  withFilters(command(program, 'query <text...>', 'search memory by keyword and by meaning', ...examples), 10)
    .addOption(new Option('--mode <mode>', 'search one way only').choices(['hybrid', 'keyword', 'vector']))
    .option('--no-rerank', 'skip the cross-encoder')
    .option('--answer', 'have the configured LLM answer from the results, with citations')
    .action(async (words: string[], options: QueryOptions) => {
      const { mode, all: named } = options;
      const params = { ...paramsOf(options), text: words.join(' '), mode, rerank: options.rerank ? undefined : false };
      if (options.answer) {
        return print(options, await daemon.request('answer', params), (answer) => renderAnswer(answer, named));
      }
      const hits = await daemon.request('query', params);
      print(options, hits, () => asText(presentCapsules(hits, named)) || nothing('Nothing matches', options));
    });

  withFilters(command(program, 'list', 'show the latest capsules', 'list --emotion frustration --since 7d'), 20)
    .option('--offset <count>', 'skip this many', wholeNumber)
    .action(async (options: FilterOptions & { offset?: number }) => {
      const capsules = await listPages(paramsOf(options), options.offset ?? 0, options.limit ?? 20);
      print(options, capsules, () => asText(presentCapsules(capsules, options.all)) || nothing('No capsules', options));
    });

  withScope(command(program, 'reindex', 'build the search index again from the logs', 'reindex --all')).action(
    async (options: ScopeOptions) => {
      print(options, await daemon.request('reindex', scopeOf(options)), ({ capsules, workspaces }) => {
        const done = `Indexed ${plural(capsules, 'capsule')} of ${plural(workspaces, 'workspace')} by keyword.`;
        return capsules > 0
          ? `${done} Vectors follow in the background; \`waymark daemon drain\` waits for them.`
          : done;
      });
    },
  );
}
