import { setTimeout as sleep } from 'node:timers/promises';
import { day, oneLine } from '../../base/text.ts';
import { columns, style } from '../../cli/output.ts';
import type { Hit } from '../search/api.ts';
import type { Beat, Session } from './script.ts';

/** Longer lines are tiring to read. */
const WIDEST = 92;
const MARGIN = '   ';
const SPEAKER_WIDTH = 8;
/** Long enough to follow each line as it appears. Only a terminal is kept waiting. */
const PAUSE_MS = { line: 220, note: 1400 };

const AGENTS: Record<Session['agentKind'], string> = {
  claude: 'Claude',
  codex: 'Codex',
  gemini: 'Gemini',
  opencode: 'OpenCode',
};

function wrap(text: string, taken: number): string[] {
  const width = Math.max(Math.min(columns(), WIDEST) - taken - 1, 20);
  return oneLine(text).match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, 'g')) ?? [];
}

function ago(days: number): string {
  return ['today', 'yesterday'][days] ?? `${days} days ago`;
}

/** Tells the story in the terminal, or says nothing when the output is for a program. */
export class Narrator {
  private scenes = 0;
  private speaker = '';
  private isAfterGap = false;

  constructor(private readonly isSilent: boolean) {}

  async paragraph(text: string, paint: (text: string) => string = String): Promise<void> {
    await this.write(['', ...wrap(text, 0).map((line) => paint(line))]);
  }

  async scene(title: string, daysAgo?: number): Promise<void> {
    this.speaker = '';
    const time = daysAgo === undefined ? '' : style.dim(`  ${ago(Math.floor(daysAgo))}`);
    await this.write(['', `${style.bold(`${++this.scenes}. ${title}`)}${time}`, '']);
  }

  async beat(beat: Beat, { agentKind }: Session): Promise<void> {
    if (beat.type === 'prompt') return this.speak('You', beat.text);
    if (beat.type === 'reply') return this.speak(AGENTS[agentKind], `“${beat.text}”`);
    const { line, result } = beat;
    const outcome = result && (result.passed ? style.green(`  ✓ ${result.text}`) : style.red(`  ✗ ${result.text}`));
    await this.write([this.lead(AGENTS[agentKind]) + style.dim(line) + (outcome ?? '')]);
  }

  async note(text: string): Promise<void> {
    this.speaker = '';
    await this.write(['', ...this.quoted(text, style.yellow), ''], PAUSE_MS.note);
  }

  async search(text: string, hit: Hit | undefined): Promise<void> {
    await this.speak('You', `waymark query "${text}"`);
    if (!hit) return this.speak('', 'Nothing was found.');
    const source = `${day(hit.tsMs)} · ${hit.agentKind} · ${hit.touchedPaths.join(', ')}`;
    await this.write(
      [
        '',
        ...this.quoted(source, style.dim),
        ...this.quoted(hit.intent, style.bold),
        ...this.quoted(hit.decision, String),
      ],
      PAUSE_MS.note,
    );
  }

  async commands(rows: [command: string, purpose: string][]): Promise<void> {
    const width = Math.max(...rows.map(([command]) => command.length));
    await this.write([
      '',
      ...rows.map(([command, purpose]) => `${MARGIN}${style.cyan(command.padEnd(width))}  ${purpose}`),
      '',
    ]);
  }

  private quoted(text: string, paint: (text: string) => string): string[] {
    return wrap(text, MARGIN.length + 2).map((line) => `${MARGIN}${style.yellow('┃')} ${paint(line)}`);
  }

  private speak(speaker: string, text: string): Promise<void> {
    return this.write(wrap(text, MARGIN.length + SPEAKER_WIDTH).map((line) => this.lead(speaker) + line));
  }

  /** A speaker is named once, until another speaks. */
  private lead(speaker: string): string {
    const name = speaker === this.speaker ? '' : speaker;
    this.speaker = speaker;
    return MARGIN + (speaker === 'You' ? style.bold : style.cyan)(name.padEnd(SPEAKER_WIDTH));
  }

  private async write(lines: string[], pauseMs = PAUSE_MS.line): Promise<void> {
    if (this.isSilent) return;
    const fresh = this.isAfterGap && lines[0] === '' ? lines.slice(1) : lines;
    this.isAfterGap = lines.at(-1) === '';
    process.stdout.write(`${fresh.join('\n')}\n`);
    if (process.stdout.isTTY) await sleep(pauseMs);
  }
}
