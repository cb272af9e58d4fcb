/** In the files bucket: the only keys that an `upload_url` can write. */
export const UPLOAD_PREFIX = 'uploads/';

/** In the files bucket: the bytes that are scanned, retried and rescanned. */
export const FILE_PREFIX = 'files/';

/** In the files bucket: safe copies and texts. With its hash in the key, no late attempt can replace one. */
export const OUTPUT_PREFIX = 'outputs/';

export const outputKey = (scanId: string, hash: string): string => `${OUTPUT_PREFIX}${scanId}/${hash}`;
/** In place of a hash, for a scan's preview. */
export const PREVIEW_FILE = 'preview';

export const uploadKey = (scanId: string): string => `${UPLOAD_PREFIX}${scanId}`;
export const fileKey = (scanId: string): string => `${FILE_PREFIX}${scanId}`;

/** In the definitions bucket: written last, so that it never names half a set. */
export const MANIFEST_KEY = 'manifest.json';

/** In the definitions bucket: immutable signature files. */
export const SETS_PREFIX = 'sets/';

/** In the definitions bucket: each set of the text model, under its id. */
export const MODELS_PREFIX = 'models/';

/** In the definitions bucket: what the updater carries from one run to the next. */
export const UPDATER_STATE_KEY = 'updater.json';
