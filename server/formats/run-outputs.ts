/** The `outputs` of a run file. */
import { keysIn } from '../model/run/keys';
import { type Axis, filledIn } from '../model/run/axes';
import { nameOfChunk } from '../model/run/names';
import { chunkFileName, firstClash, formatOf } from '../model/run/outputs';
import type { Output } from '../model/run/run';
import { readTemplate } from './resources';
import { checkAxisName, readComment } from './run-axes';
import { type Field, singleLine } from './yaml-field';

/** Throws if two chunks would get one name. */
function checkDistinct(field: Field, axes: Axis[], verb: string, nameOf: (chunk: number) => string, example: string) {
  const clash = firstClash(axes, nameOf);
  if (clash) field.fail(`${clash.chunks} would both be ${verb} ${clash.name}. Example: ${example}`);
}

function readKeep(field: Field, axes: Axis[]): string {
  const example = 'keep: "/project/{sample}.bam"';
  field.matching(/^~?\/[^\p{Cc}$]*[^/]$/u, "is not a file's whole path on the cluster, with no $variable", example);
  const template = readTemplate(field, axes, example);
  const pathOf = (chunk: number) => {
    const path = filledIn(template, axes, chunk);
    if (path.split('/').includes('..'))
      field.fail(`chunk ${nameOfChunk(axes, chunk)} would be kept as ${path}, which leaves its folder.`);
    return path;
  };
  checkDistinct(field, axes, 'kept as', pathOf, example);
  return template;
}

function readAs(field: Field, axes: Axis[], file: string): string {
  const example = 'as: "{lr}_{seed}.png"';
  const as = readTemplate(field, axes, example);
  checkDistinct(
    field,
    axes,
    'named',
    (chunk) => field.parsed(() => chunkFileName({ as, file }, axes, chunk), example),
    example,
  );
  return as;
}

function readMergeTo(field: Field, file: string): string {
  const example = 'mergeTo: /project/clim.rds';
  const format = formatOf(file)?.replace('.json', '.csv');
  if (!format)
    field.fail('only .rds, .npy, .nc, .csv, .tsv, .parquet and .json files merge into one. For others, use "keep".');
  if ((formatOf(field.text(example)) ?? format) !== format)
    field.fail(`such chunks merge into a ${format} file, and nothing converts it. End the path with ${format}.`);
  return field.matching(
    /^~?\/[^\p{Cc}${}]*[^/{}]$/u,
    "is not one file's whole path on the cluster, with no $variable or {axis}",
    example,
  );
}

const outputKeys = keysIn('output');

/** Only those that are given, so that a run file without them reads as it always has. */
function readOptions(keys: Partial<Record<(typeof outputKeys)[number], Field>>, axes: Axis[], file: string) {
  const { keep, mergeTo, as, header, delimiter, comment } = keys;
  if (keep) as?.fail('a "keep" file stays on the cluster, under the name that "keep" gives it. Remove one of the two.');
  if (mergeTo) as?.fail('"mergeTo" makes one file, and "as" names one for each chunk. Remove one of the two.');
  if (!/\.[ct]sv$/i.test(file)) (header ?? delimiter ?? comment)?.fail('this is only for a .csv or .tsv file.');
  return {
    ...(mergeTo && { mergeTo: readMergeTo(mergeTo, file) }),
    ...(as && { as: readAs(as, axes, file) }),
    ...(header && { header: header.oneOf(['true', 'false']) === 'true' }),
    ...(delimiter && {
      delimiter: delimiter.matching(/^[,;|\t ]$/, 'is not a comma, semicolon, bar, tab or space', 'delimiter: "\\t"'),
    }),
    ...(comment && { comment: readComment(comment) }),
  };
}

const example = 'outputs: {image: {file: tile.npy, along: {lon: 1}}}';

/** The first, if there is any. */
export const mergeToIn = (field: Field | undefined) =>
  field
    ?.entries(example)
    .map(([, value]) => value.isMap && value.keys(outputKeys, example).mergeTo)
    .find(Boolean) || undefined;

export function readOutputs(field: Field | undefined, axes: Axis[]): Output[] {
  return (field?.entries(example) ?? []).map(([name, value]) => {
    if (!/^[\p{L}\p{N}_][\p{L}\p{N}_. -]{0,79}$/u.test(name)) {
      value.fail(`an output's name becomes a file's name, so keep to letters, digits, - and _. Example: ${example}`);
    }
    const keys = value.isMap ? value.keys(outputKeys, example) : { file: value };
    const fileField = keys.file ?? value.fail(`"file" is missing. Example: ${example}`);
    const file = fileField.matching(singleLine, "is not a file's name", example).replace(/^\.\//, '');
    if (file.split('/').some((part) => ['', '.', '..'].includes(part)) || /^\$\{?CHUNK_OUT/.test(file)) {
      fileField.fail(`name a file inside $CHUNK_OUT, without that folder. Example: ${example}`);
    }
    const along = (keys.along?.entries(example) ?? []).map(([axis, dimension]): [string, string] => {
      checkAxisName(dimension, axis, axes, `Example: ${example}`);
      return [axis, dimension.text(example)];
    });
    const keep = keys.keep ? readKeep(keys.keep, axes) : null;
    return { name, file, along: Object.fromEntries(along), keep, ...readOptions(keys, axes, file) };
  });
}
