/**
 * The run file's JSON Schema, for editors. Its keys and their descriptions are the readers' own. It checks only the form of a
 * value, and never refuses what the readers accept.
 */
import { hintsIn, type KeyIn, type Place } from '../model/run/keys';

interface Schema {
  type?: string | string[];
  description?: string;
  [keyword: string]: unknown;
}

// An editor's YAML makes 007 a number and an empty value null, where the readers see text.
const value = { type: ['string', 'number', 'boolean', 'null'] };
const text = { type: ['string', 'null'] };
const size = { ...text, description: 'A size with its unit, as in 500M or 4G.' };
const duration = { ...text, description: 'A duration, as in 90s, 1h30m or 12:00:00.' };
const wholeNumber = (minimum: number) => ({ type: ['integer', 'string', 'null'], minimum });
const count = wholeNumber(1);

/** The readers take them in any case. */
function oneOf(...choices: (string | boolean)[]): Schema {
  const anyCase = choices.join('|').replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
  return { anyOf: [{ enum: choices }, { ...text, pattern: `^(${anyCase})$` }] };
}

const yesOrNo = oneOf(true, false);

/** A single value counts as a list of one. */
const listOf = (item: Schema) => ({ ...item, type: [item.type ?? [], 'array'].flat(), items: item });
const values = listOf(value);

/** YAML's merge key. */
const merges = { '^<<$': { type: ['object', 'array', 'null'] } };

/** Its keys are names that the user chooses. */
const named = (each: Schema) => ({ type: ['object', 'null'], patternProperties: merges, additionalProperties: each });

const mapOf = (place: Place) => ({ allOf: [{ $ref: `#/definitions/${place}` }] });
const mapOr = (place: Place, other: Schema) => ({ if: { type: 'object' }, then: mapOf(place), else: other });

const common = {
  upload: values,
  args: values,
  axes: named(mapOr('axis', values)),
  combine: oneOf('product', 'zip'),
  groupBy: count,
  jobs: count,
  atOnce: count,
  maxRunning: count,
  resources: mapOf('resources'),
  env: named(value),
  retry: mapOf('retry'),
  outputs: named(mapOr('output', value)),
  fetch: oneOf('live', 'later'),
  metrics: mapOr('metrics', oneOf('e3sm-io')),
  mergeResources: mapOf('resources'),
};

/** A key that is not here takes any one value. */
const forms: { [Where in Place]: Partial<Record<KeyIn<Where>, Schema>> } = {
  top: { ...common, cluster: values, steps: named(mapOf('step')), notify: mapOf('notify') },
  step: { ...common, after: values, each: values },
  resources: {
    cores: count,
    tasks: count,
    nodes: count,
    gpus: wholeNumber(0),
    memory: size,
    memoryHard: size,
    time: duration,
    timeSoft: duration,
    hosts: values,
    extra: values,
  },
  retry: {
    memory: listOf(text),
    time: listOf(text),
    continue: wholeNumber(0),
    node: wholeNumber(0),
    exit: wholeNumber(0),
    memoryPercent: count,
    memoryPatterns: values,
    learn: yesOrNo,
    holdAfter: wholeNumber(0),
  },
  output: { along: named(value), header: yesOrNo },
  axis: { count, size: count, parts: count },
  metrics: { phases: named(value), values: named(value) },
  notify: {},
};

function schemaOf(place: Place): Schema {
  const known: Partial<Record<string, Schema>> = forms[place];
  const properties = hintsIn(place).map(([key, hint]) => {
    const form: Schema = known[key] ?? value;
    const description = [`${hint.charAt(0).toUpperCase()}${hint.slice(1)}.`, form.description ?? []].flat().join(' ');
    return [key, { ...form, description }] as const;
  });
  return {
    type: ['object', 'null'],
    properties: Object.fromEntries(properties),
    patternProperties: merges,
    additionalProperties: false,
  };
}

const inner = (Object.keys(forms) as Place[]).filter((place) => place !== 'top');

export const runFileSchema = {
  // The latest draft that all editors know.
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'chunkwatch run file',
  ...schemaOf('top'),
  type: 'object',
  anyOf: [['name', 'command'], ['name', 'steps'], ['script'], ['lines'], ['<<']].map((required) => ({ required })),
  definitions: Object.fromEntries(inner.map((place) => [place, schemaOf(place)])),
};
