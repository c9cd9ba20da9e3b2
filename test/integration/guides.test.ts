// The guides that run on this machine.
import { test } from 'vitest';
import { guides } from '../support/guides/guide';
import { Reader } from '../support/guides/reader';

for (const guide of guides.filter(({ needsCluster }) => !needsCluster)) {
  test.concurrent(`${guide.name} prints what it shows`, ({ expect, onTestFinished }) =>
    new Reader(guide, expect, onTestFinished).follow());
}
