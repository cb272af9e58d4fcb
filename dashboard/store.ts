import { useLayoutEffect, useState } from 'preact/hooks';

/** State that outlives the component, the page and the session that made it. */
export function createStore<T>(initial: T) {
  let value = initial;
  const listeners = new Set<(value: T) => void>();
  return {
    get: () => value,
    set(change: (value: T) => T): void {
      value = change(value);
      for (const listener of listeners) listener(value);
    },
    use(): T {
      const [, setSeen] = useState(value);
      useLayoutEffect(() => {
        listeners.add(setSeen);
        setSeen(value);
        return () => void listeners.delete(setSeen);
      }, []);
      return value;
    },
  };
}
