import type { Emotion, EmotionLabel } from '../protocol/verdict.ts';

interface Group {
  /** The GoEmotions labels that count towards it. */
  members: string[];
  valence: number;
  /** How strong the feeling is when the reader is sure of it. */
  arousal: number;
}

/** Approval, curiosity, desire, realisation and the like are how people talk about work, so they count as neutral. */
const GROUPS: Record<Exclude<EmotionLabel, 'neutral'>, Group> = {
  joy: {
    members: ['admiration', 'amusement', 'excitement', 'gratitude', 'joy', 'love', 'pride', 'relief'],
    valence: 0.8,
    arousal: 0.7,
  },
  anger: { members: ['anger', 'disgust'], valence: -0.9, arousal: 1 },
  frustration: { members: ['annoyance'], valence: -0.7, arousal: 0.9 },
  sad: { members: ['disappointment', 'grief', 'sadness'], valence: -0.6, arousal: 0.6 },
  disapproval: { members: ['disapproval'], valence: -0.5, arousal: 0.6 },
  doubt: { members: ['fear', 'nervousness'], valence: -0.3, arousal: 0.5 },
  confused: { members: ['confusion'], valence: -0.2, arousal: 0.5 },
};

/** These shade into one another, so one output says whether the writer is upset and they only say how. */
const UPSET: EmotionLabel[] = ['anger', 'frustration', 'sad'];

export const NO_EMOTION: Emotion = { label: 'neutral', valence: 0, intensity: 0, confidence: 1 };

const rounded = (value: number): number => Math.round(value * 100) / 100;

/** Reduces the reader's chances of the 28 GoEmotions labels and of `upset` to one of Waymark's eight labels. */
export function emotionOf(chanceOf: (output: string) => number): Emotion {
  const isUpset = chanceOf('upset') >= 0.5;
  const best = Object.entries(GROUPS)
    .map(([label, group]) => ({
      ...group,
      label: label as EmotionLabel,
      chance: Math.max(...group.members.map(chanceOf)),
    }))
    .filter(({ label }) => UPSET.includes(label) === isUpset)
    .reduce((a, b) => (b.chance > a.chance ? b : a));
  const confidence = isUpset ? chanceOf('upset') : best.chance;
  if (confidence < 0.5) return { ...NO_EMOTION, confidence: rounded(1 - Math.max(confidence, chanceOf('upset'))) };
  return {
    label: best.label,
    valence: best.valence,
    intensity: rounded(best.arousal * confidence),
    confidence: rounded(confidence),
  };
}
