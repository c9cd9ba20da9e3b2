import { type PlainAxis, variableNames } from '../../model/run/axes';
import type { RunSpec } from '../../model/run/run';
import { shortened } from '../../model/text';
import type { Field } from '../yaml-field';
import type { Piece } from '../shell-text';

/** A run file that has been read. */
export interface Reading {
  /** As messages call it. */
  name: string;
  text: string;
  keys: Partial<Record<string, Field>>;
  spec: RunSpec;
  /** With the table's columns. */
  axes: PlainAxis[];
  pieces: Record<'setup' | 'command', Piece[]>;
}

export const shown = (text: string) => JSON.stringify(shortened(text, 60));

export const variableOf = (axis: PlainAxis) => variableNames(axis)[0] ?? '';

// Also as Liquid and Snakemake write them. After these signs, braces belong to bash, curl, Perl or LaTeX.
const inBraces = /(?<![$%@{]|\\\w{1,20})\{\{? ?(?:wildcards\.)?([^{}]{1,100}?) ?\}\}?/g;

/** Each `{axis}` in a text. */
export function placeholdersIn(text: string, axes: readonly PlainAxis[]) {
  return [...text.matchAll(inBraces)].flatMap(({ 0: typed, 1: name, index }) => {
    const axis = axes.find((one) => one.name === name);
    return axis ? { typed, axis, index } : [];
  });
}
