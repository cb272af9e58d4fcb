export interface Example {
  features: string[];
  isToxic: boolean;
  weight: number;
}

const EPOCHS = 30;
const LEARNING_RATE = 0.5;

/** Park and Miller's generator: the same seed gives the same weights on every machine. */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state * 48271) % 0x7fffffff;
    return state / 0x7fffffff;
  };
}

export const pick = <Item>(items: Item[], random: () => number): Item =>
  items[Math.floor(random() * items.length)] as Item;

/**
 * Logistic regression by AdaGrad, with an L1 penalty. No weight falls below zero, so harmless words
 * around an insult cannot dilute it.
 */
export function fitLogistic(
  examples: Example[],
  penaltyOf: (feature: string) => number,
  random: () => number,
) {
  const cells = new Map<string, { weight: number; squares: number; penalty: number; uses: number }>();
  const rows = examples.map((example) => ({
    ...example,
    active: example.features.map((name) => {
      const cell = cells.get(name) ?? { weight: 0, squares: 1, penalty: penaltyOf(name), uses: 0 };
      cells.set(name, cell);
      cell.uses++;
      return cell;
    }),
  }));

  let bias = -3;
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    const shuffled = rows.map((row) => ({ row, order: random() })).sort((a, b) => a.order - b.order);
    for (const { row } of shuffled) {
      const { active } = row;
      const logOdds = active.reduce((sum, cell) => sum + cell.weight, bias);
      const error = row.weight * (1 / (1 + Math.exp(-logOdds)) - Number(row.isToxic));
      bias -= (0.01 * error) / (1 + epoch);
      for (const cell of active) {
        const gradient = error + cell.penalty / cell.uses;
        cell.squares += gradient ** 2;
        cell.weight = Math.max(0, cell.weight - (LEARNING_RATE * gradient) / Math.sqrt(cell.squares));
      }
    }
  }
  return { bias, weights: new Map([...cells].map(([name, cell]) => [name, cell.weight])) };
}
