import type { Emotion, EmotionLabel } from '../../protocol/verdict.ts';
import type { Features } from './features.ts';

interface Group {
  /** The GoEmotions labels that count towards it. */
  members: string[];
  valence: number;
  /** How strong the feeling is when the head is sure of it. */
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

/** Calling a calm user upset leads to nagging, so a feeling is named only when it is about as likely as not. */
const MIN_CONFIDENCE = 0.45;
/** These shade into one another, and the head splits its belief among them. */
const UPSET: EmotionLabel[] = ['anger', 'frustration', 'sad'];
/** Trained mostly on Reddit and on calm prompts, the head understates how upset a developer is: its odds are raised. */
const UPSET_ODDS = 3;
/** They are raised further by an outburst, which a developer seldom makes in jest. */
const OUTBURST_ODDS = 15;
const OUTBURSTS = ['#vents', '#swears', '#shouts'];

export const NO_EMOTION: Emotion = { label: 'neutral', valence: 0, intensity: 0, confidence: 1 };

const rounded = (value: number): number => Math.round(value * 100) / 100;
/** The chance that at least one holds. */
const anyOf = (chances: number[]): number => 1 - chances.reduce((none, chance) => none * (1 - chance), 1);
const withOdds = (chance: number, factor: number): number => (chance * factor) / (chance * factor + 1 - chance);
const likeliest = <Item extends { chance: number }>(items: Item[]): Item =>
  items.reduce((a, b) => (b.chance > a.chance ? b : a));

/** Reduces the probabilities of the 28 GoEmotions labels to one of Waymark's eight. */
export function emotionOf(labels: string[], probabilities: Float32Array, features: Features): Emotion {
  const upsetOdds = OUTBURSTS.some((cue) => features.has(cue)) ? OUTBURST_ODDS : UPSET_ODDS;
  const groups = Object.entries(GROUPS).map(([label, group]) => ({
    ...group,
    label: label as EmotionLabel,
    chance: anyOf(group.members.map((member) => probabilities[labels.indexOf(member)] ?? 0)),
  }));
  const upset = groups.filter(({ label }) => UPSET.includes(label));
  const best = likeliest([
    { ...likeliest(upset), chance: withOdds(anyOf(upset.map(({ chance }) => chance)), upsetOdds) },
    ...groups.filter((group) => !upset.includes(group)),
  ]);
  const confidence = best.chance;
  if (confidence < MIN_CONFIDENCE) return { ...NO_EMOTION, confidence: rounded(1 - confidence) };
  return {
    label: best.label,
    valence: best.valence,
    intensity: rounded(best.arousal * confidence),
    confidence: rounded(confidence),
  };
}
