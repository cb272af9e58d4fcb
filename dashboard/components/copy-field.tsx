import { Check, Copy } from 'lucide-preact';
import { useState } from 'preact/hooks';
import { useAction } from '../actions';

export function CopyField({ name, text }: { name: string; text: string }) {
  const [copied, setCopied] = useState<string>();
  const copy = useAction(
    async () => {
      await navigator.clipboard.writeText(text);
      setCopied(text);
    },
    { name: 'Copy' },
  );
  return (
    <div class="copy-field">
      <pre>{text}</pre>
      <button type="button" onClick={copy.run} aria-live="polite">
        {copied === text ? <Check /> : <Copy />}
        {copy.report ? 'Copy it by hand' : copied === text ? 'Copied' : 'Copy'}
        <span class="sr-only"> {name}</span>
      </button>
    </div>
  );
}
