import { statSync } from 'node:fs';
import { parse } from 'jsonc-parser';
import { messageOf } from '../base/errors.ts';
import { readText } from '../base/files.ts';
import { parseSettings } from '../protocol/read-settings.ts';
import { type Settings, settingsSchema } from '../protocol/settings.ts';

/** The sections of a faulty file that are sound, so that one typo does not undo the other settings. */
function salvage(text: string): Settings {
  const sections = Object.entries(parse(text) ?? {});
  const sound = sections.filter(([name, value]) => settingsSchema.safeParse({ [name]: value }).success);
  return settingsSchema.parse(Object.fromEntries(sound));
}

/** The settings as the file now has them. */
export class SettingsFile {
  private stamp: string | undefined;
  private settings = settingsSchema.parse({});
  private problem: string | undefined;

  constructor(private readonly path: string) {}

  current(): Settings {
    const stats = statSync(this.path, { throwIfNoEntry: false });
    const stamp = stats && `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
    if (stamp === this.stamp) return this.settings;
    this.stamp = stamp;
    this.problem = undefined;
    let text = '';
    try {
      if (stats) text = readText(this.path);
      this.settings = parseSettings(text, this.path);
    } catch (error) {
      this.problem = `${messageOf(error)} Until then its faulty sections have their defaults.`;
      this.settings = salvage(text);
    }
    return this.settings;
  }

  problems(): string[] {
    this.current();
    return this.problem ? [this.problem] : [];
  }
}
