/**
 * Without the end that a system drops when it stores the file: from a NUL on, `::$DATA`, and dots and blanks.
 * A long name loses this before it is shortened, or padding could push out the extension that gives it a trait.
 */
export function withoutPadding(name: string): string {
  const kept = (name.split('\0', 1)[0] ?? '').replace(/::\$data$/i, '');
  let end = kept.length;
  // A pattern that ends in `+$` would take quadratic time.
  while (/[.\s]/.test(kept.charAt(end - 1))) end--;
  return kept.slice(0, end) || '…';
}
