import type { Reading } from '../types.ts';
import { emotionOf, NO_EMOTION } from './emotion.ts';
import { featuresOf } from './features.ts';
import { loadHead } from './head.ts';
import { inputOf, predict } from './network.ts';

/** The two classifiers that ship with Waymark. */
export class Heads {
  private readonly emotion = loadHead('emotion');
  private readonly pushback = loadHead('pushback');

  /** Judges a user's own words. `vector` must be the default encoder's; without one, the words alone decide. */
  judge(words: string, vector: Float32Array | undefined): Omit<Reading, 'vector'> {
    if (words === '') return { emotion: NO_EMOTION, pushback: false };
    const { emotion, pushback } = this;
    const features = featuresOf(words);
    const [objection = 0] = predict(pushback.weights, inputOf(pushback.shape, features));
    const feelings = predict(emotion.weights, inputOf(emotion.shape, features, vector));
    return {
      emotion: emotionOf(emotion.labels, feelings, features),
      pushback: pushback.thresholds.every((threshold) => objection >= threshold),
    };
  }
}
