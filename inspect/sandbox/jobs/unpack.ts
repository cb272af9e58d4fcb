import { OverBudget, reportOf } from '../../failure';
import { isDiskType } from '../../formats/archive/disks';
import { recogniseArchive } from '../../formats/archive/magic';
import type { PartFile, PartWriter } from '../../formats/format';
import { bytesOf } from '../../formats/hidden';
import { Carrier } from '../../formats/hidden/carrier';
import type { Jobs, Unpacked } from '../protocol';
import { askFormats, formatAt, openFile } from './identify';
import { partStore } from './part-store';

/** Whatever goes wrong, the parts so far stand. */
async function attempt(result: Unpacked, work: () => Promise<void> | undefined): Promise<void> {
  try {
    await work();
  } catch (error) {
    result.failure ??= reportOf(error);
    result.isOverBudget ||= error instanceof OverBudget;
  }
}

/** A zip's members tell whether it is a document, and which of them are that document's own structure. */
async function identifyZip(zip: PartFile, result: Unpacked, writer: PartWriter): Promise<void> {
  const members = new Map(
    result.parts.flatMap((part) => {
      const { name, stored } = part;
      return name && stored
        ? [[part, { name, path: stored.path, sizeBytes: stored.sizeBytes }] as const]
        : [];
    }),
  );
  const file = { ...zip, members: [...members.values()] };
  const identity = await askFormats(file, 'identifyZip');
  if (!identity) return;
  result.identity = { ...identity, isContainer: true };
  const format = formatAt(identity.format);
  for (const part of result.parts) {
    const member = members.get(part);
    if (part.origin === 'hidden') continue;
    // An empty member holds nothing that could be a part.
    if (format.isStructure && (!member || (await format.isStructure(member)))) part.isStructure = true;
    if (member) part.origin ??= format.originOf?.(member.name);
  }
  await format.unpack?.(file, writer);
}

export const unpack: Jobs['unpack'] = async (request) => {
  const file = openFile(request.file);
  const { writer, result } = partStore(request);
  await attempt(result, () => formatAt(request.format).unpack?.(file, writer));
  if (recogniseArchive(file.head)?.name === 'zip' && !isDiskType(file.declaredType))
    await attempt(result, () => identifyZip(file, result, writer));
  return result;
};

export const cutOut: Jobs['cutOut'] = async (request) => {
  const { writer, result } = partStore(request);
  const cut = async (carrier: Carrier) => {
    for (const span of request.spans) {
      // Texts hold encoded files in the open.
      const origin = span.encoding ? 'accessory' : 'hidden';
      await writer.add(span.name, bytesOf(carrier, span), { origin, declaredType: span.declaredType });
    }
  };
  await attempt(result, () => Carrier.open(request.file, cut));
  return result;
};
