import { maxBy } from 'es-toolkit';
import about from '../../models/reader.json' with { type: 'json' };
import type { Voice } from '../text/passages.ts';
import { emotionOf, NO_EMOTION } from './emotion.ts';
import { READER_FILES } from './manifest.ts';
import { Transformer } from './transformer.ts';
import type { PassageReading, Reading, VoicedText } from './types.ts';

const KINDS = ['decision', 'rule', 'trap', 'howto'] as const;

/** The fine-tuned model that ships with Waymark. Training sets each yes-or-no output's best threshold at 0.5. */
export class Reader {
  private constructor(private readonly model: Transformer) {}

  static async open(): Promise<Reader> {
    return new Reader(await Transformer.open(READER_FILES, about.maxTokens));
  }

  /** Judges a writer's own words. */
  async message(words: string): Promise<Omit<Reading, 'vector'>> {
    if (words === '') return { emotion: NO_EMOTION, pushback: false };
    const chance = await this.chances('message', words);
    return { emotion: emotionOf(chance), pushback: chance('pushback') >= 0.5 };
  }

  async passage(voice: VoicedText['voice'], text: string): Promise<PassageReading> {
    const chance = await this.chances(voice, text);
    const ofVoice = (only: typeof voice, output: string): number => (voice === only ? chance(output) : 0);
    return {
      kind: maxBy(KINDS, chance),
      durable: chance('durable'),
      lasting: chance('lasting'),
      dependent: chance('dependent'),
      reversal: chance('reversal'),
      quoted: ofVoice('user', 'quoted'),
      constraint: ofVoice('user', 'constraint'),
      claimsTests: ofVoice('agent', 'claimsTests'),
      claimsBuild: ofVoice('agent', 'claimsBuild'),
      claimsWork: ofVoice('agent', 'claimsWork'),
      admits: ofVoice('agent', 'admits'),
      pushback: ofVoice('message', 'pushback'),
      fault: ofVoice('message', 'fault'),
      persists: ofVoice('message', 'persists'),
      upset: ofVoice('message', 'upset'),
    };
  }

  /** The first word tells the model what sort of text follows, as in training. */
  private async chances(sort: Voice | 'message', text: string): Promise<(output: string) => number> {
    const logits = await this.model.logits(`${sort} ${text}`);
    return (output) => 1 / (1 + Math.exp(-Number(logits[about.outputs.indexOf(output)])));
  }
}
