import type { Channel, TurnEvaluation } from '../../../protocol/evaluation.ts';

export type Reading = Pick<TurnEvaluation, 'channels' | 'intensity' | 'state'>;

/** How much each channel at its highest adds to the intensity. No channel reaches `intervene` alone. */
const WEIGHTS: Record<Channel, number> = {
  repetition: 0.5,
  noveltyCollapse: 0.4,
  semanticStall: 0.65,
  effortSpike: 0.15,
  logicChurn: 0.35,
  alignmentDebt: 0.65,
  instructionStaticness: 0.4,
  fluency: 0.15,
  pathHallucination: 0.65,
  groundingStall: 0.25,
};
const CHANNELS = Object.keys(WEIGHTS) as Channel[];
/** The weight of a new sample: three in a row take a channel most of the way. */
const SMOOTHING = 0.4;
/** A state is entered at a higher intensity than it is left at, so that it does not flicker. */
const WATCH = { enter: 0.4, leave: 0.25 };
const INTERVENE = { enter: 0.7, leave: 0.5 };
const STATES: Reading['state'][] = ['stable', 'watch', 'intervene'];

export type Samples = Partial<Record<Channel, number>>;

export const CALM: Reading = {
  channels: Object.fromEntries(CHANNELS.map((channel) => [channel, 0])) as Reading['channels'],
  intensity: 0,
  state: 'stable',
};

/** The reading after new samples, each from 0 to 1. A channel with no sample keeps its level. */
export function advance({ channels: old, state }: Reading, samples: Samples): Reading {
  const channels = { ...old };
  let sum = 0;
  for (const channel of CHANNELS) {
    channels[channel] += SMOOTHING * ((samples[channel] ?? old[channel]) - old[channel]);
    sum += WEIGHTS[channel] * channels[channel];
  }
  const intensity = Math.min(sum, 1);
  const intervenes = intensity >= (state === 'intervene' ? INTERVENE.leave : INTERVENE.enter);
  const watches = intensity >= (state === 'stable' ? WATCH.enter : WATCH.leave);
  return { channels, intensity, state: intervenes ? 'intervene' : watches ? 'watch' : 'stable' };
}

export function higher(a: Reading, b: Reading): Reading {
  const channels = { ...a.channels };
  for (const channel of CHANNELS) channels[channel] = Math.max(channels[channel], b.channels[channel]);
  const state = STATES.indexOf(a.state) > STATES.indexOf(b.state) ? a.state : b.state;
  return { channels, intensity: Math.max(a.intensity, b.intensity), state };
}
