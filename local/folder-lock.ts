import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Level } from 'level';

export class FolderError extends Error {
  readonly isLocked: boolean;

  constructor(dataDir: string, cause: NodeJS.ErrnoException) {
    const isLocked = cause.code === 'LEVEL_LOCKED';
    super(
      isLocked
        ? `The data folder ${dataDir} is in use by another Scangate: stop that one, or pass --data-dir.`
        : `The data folder ${dataDir} does not open: ${cause.message}`,
    );
    this.isLocked = isLocked;
  }
}

export async function openDatabase(dataDir: string, name: string): Promise<Level> {
  const database = new Level(join(dataDir, name));
  // Level's own error says only that the database failed to open.
  await database.open().catch((error: Error) => {
    throw new FolderError(dataDir, (error.cause ?? error) as Error);
  });
  return database;
}

/** The operating system frees this lock however its holder ends; one that was just killed gets a moment to go. */
export async function lockFolder(dataDir: string, waitMs = 1500): Promise<{ close(): Promise<void> }> {
  for (const until = Date.now() + waitMs; ; ) {
    try {
      return await openDatabase(dataDir, 'lock');
    } catch (error) {
      if (!(error as FolderError).isLocked || Date.now() > until) throw error;
    }
    await sleep(100);
  }
}
