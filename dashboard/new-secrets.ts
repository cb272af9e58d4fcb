// A new key or secret is sent once. It is kept here until it is hidden, whatever page its answer finds.

import type { MadeKey } from '../core/contract/keys';
import { createStore } from './store';

export interface NewSecrets {
  keys: MadeKey[];
  /** `isInDoubt` once a later rotation may have replaced it. */
  webhook?: { secret: string; isInDoubt?: boolean };
}

export const newSecrets = createStore<NewSecrets>({ keys: [] });

export const forgetSecrets = (): void => newSecrets.set(() => ({ keys: [] }));
