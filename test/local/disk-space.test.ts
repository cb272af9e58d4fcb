import fs from 'node:fs';
import { fullDiskNotice, watchDiskSpace } from '../../local/disk-space';

const leave = (blocks) => jest.spyOn(fs, 'statfsSync').mockReturnValue({ bavail: blocks, bsize: 4096 });
afterEach(() => jest.restoreAllMocks());

test('a full disk is named once each time that it fills up', () => {
  jest.useFakeTimers();
  const warn = jest.fn();
  watchDiskSpace('data', warn);
  for (const blocks of [1e6, 0, 3, 1e6, 0]) {
    leave(blocks);
    jest.advanceTimersByTime(5000);
  }
  expect(warn.mock.calls).toEqual(Array(2).fill([expect.stringMatching(/^The disk of data is full/)]));
  jest.clearAllTimers();
});

test('a folder that has gone is not blamed on its disk', () => {
  expect(fullDiskNotice('/no/such/folder')).toBeUndefined();
});
