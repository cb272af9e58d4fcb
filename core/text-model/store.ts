import * as z from 'zod';
import { storedFileSchema } from '../definitions/manifest';
import type { ObjectStore } from '../updaters/object-store';
import { describeFolder, SetStore } from '../updaters/set-store';
import { MODELS_PREFIX } from '../wiring/bucket-layout';

const manifestSchema = z.object({ format: z.literal(1), files: z.array(storedFileSchema) });

/** One set of the text model. Each set has keys of its own, so a deploy or a rollback never meets another's files. */
export class ModelStore extends SetStore {
  private readonly prefix: string;

  constructor(objects: ObjectStore, setId: string) {
    super(objects);
    this.prefix = `${MODELS_PREFIX}${setId}/`;
  }

  /** Undefined until the set has been published. */
  readManifest(): Promise<z.infer<typeof manifestSchema> | undefined> {
    return this.readJson(`${this.prefix}manifest.json`, manifestSchema);
  }

  /** The manifest is written last, so that it never names half a set. */
  async publish(dir: string): Promise<void> {
    const files = (await describeFolder(dir)).map((file) => ({ ...file, key: this.prefix + file.sha256 }));
    await this.upload(dir, files);
    await this.objects.put(`${this.prefix}manifest.json`, JSON.stringify({ format: 1, files }));
  }
}
