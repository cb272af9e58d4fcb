/** As much of `Table` as `Records` needs to read and change a record. */
export function memoryTable() {
  const items = new Map();
  const idOf = ({ pk, sk }) => `${pk} ${sk}`;
  return {
    get: async (key) => items.get(idOf(key)),
    async replace(item, revision, format) {
      if (items.get(idOf(item))?.revision !== revision) return false;
      items.set(idOf(item), { ...item, format });
      return true;
    },
  };
}
