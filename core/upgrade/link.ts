/** Format 1 keyed a link by its time, `link#TIME#ID`. Those sort before the links that are keyed by an id. */
export const LINKS_BY_TIME = { from: 'link#0', to: 'link#9' };

export const upgradeLink = ({ sk, scanId, until }: Record<string, unknown>) => ({
  scanId: String(scanId),
  until: typeof until === 'number' ? until : Date.parse(String(sk).split('#')[1] ?? ''),
});
