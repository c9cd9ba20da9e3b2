/** A report while it is put together. Whatever goes in is masked, and counts against its size. */
import { type CallArguments, type ResultOf, type RouteName, requestFor } from '../../model/api/calls';
import type { Cut, ReportPart } from '../../model/api/report-views';
import { type Routes, routes } from '../../model/api/routes';
import type { reportRoutes } from '../../model/api/routes/report';
import type { Route } from '../../model/api/routes/route';
import type { RunView } from '../../model/api/views';
import type { Secrets } from '../../model/secrets';
import type { Handlers } from '../handlers/handler';

type OtherRoutes = Omit<Routes, keyof typeof reportRoutes>;
export type OtherHandlers = Handlers<OtherRoutes>;

export interface Answer<Result = unknown> {
  path: string;
  result: Result;
}

/** For a script element, which a `<` in someone's text could end. */
export const asJson = (value: unknown) => JSON.stringify(value).replaceAll('<', '\\u003c');

export const bytesOf = (value: unknown) => Buffer.byteLength(asJson(value));

export const about = ({ id }: RunView) => ({ params: { id } });

/** These hold chunkwatch's own words or encoded numbers, which must stay as they are whatever a password is. */
const ownFields = new Set([
  'id',
  'run',
  'whole',
  'kind',
  'state',
  'cause',
  'fate',
  'resource',
  'chunks',
  'cells',
  'values',
  'data',
  'part',
]);

/** In bytes. With the page's own code and fonts, the file stays under 10 MB. */
const mostInAll = 8_000_000;

export class Draft {
  readonly answers: Record<string, unknown> = {};
  readonly cuts: Cut[] = [];
  /** The bytes of all that was kept. */
  size = 0;

  constructor(
    private readonly handlers: OtherHandlers,
    readonly secrets: Secrets,
  ) {}

  /** What a page would get from this route. */
  async ask<Name extends keyof OtherRoutes & RouteName>(
    name: Name,
    ...input: CallArguments<Name>
  ): Promise<Answer<ResultOf<Name>>> {
    const route: Route = routes[name];
    const [given = {}] = input as unknown[] as { params?: unknown; query?: unknown }[];
    // `Handlers` has matched each handler to its route; a name that stands for any of them cannot keep the pair's types.
    const handle = this.handlers[name] as (request: unknown) => unknown;
    const request = { params: route.params?.parse(given.params), query: route.query?.parse(given.query ?? {}) };
    const result = (await handle(request)) as ResultOf<Name>;
    return { path: this.pathOf(name, ...input), result };
  }

  /** The page knows only masked names, and asks by those. */
  pathOf<Name extends RouteName>(name: Name, ...input: CallArguments<Name>): string {
    return requestFor(name, ...this.masked(input)).path;
  }

  masked<Value>(value: Value): Value {
    const visit = (one: unknown): unknown => {
      if (typeof one === 'string') return this.secrets.hide(one);
      if (typeof one !== 'object' || one === null) return one;
      if (Array.isArray(one)) return one.map(visit);
      return Object.fromEntries(
        Object.entries(one).map(([key, inner]) => [
          // Some keys are users' names, such as those of phases.
          /^[a-z]+$/i.test(key) ? key : this.secrets.hide(key),
          ownFields.has(key) && typeof inner === 'string' ? inner : visit(inner),
        ]),
      );
    };
    return visit(value) as Value;
  }

  /** Keeps all of them if they take at most `room` bytes, and else none. */
  keep(answers: readonly Answer[], room = Infinity): boolean {
    const kept = Object.fromEntries(answers.map(({ path, result }) => [path, this.masked(result)]));
    const bytes = bytesOf(kept);
    if (bytes > room) return false;
    Object.assign(this.answers, kept);
    this.size += bytes;
    return true;
  }

  /** Shares out a part's room. Each item is offered an even share of what the earlier ones have left, and all of that. */
  async shareOut<Item, Result>(
    bytes: number,
    items: readonly Item[],
    fill: (item: Item, share: number, all: number) => Result | Promise<Result>,
  ): Promise<Result[]> {
    const end = Math.min(mostInAll, this.size + bytes);
    const results: Result[] = [];
    for (const [i, item] of items.entries()) {
      const left = Math.max(0, end - this.size);
      results.push(await fill(item, left / (items.length - i), left));
    }
    return results;
  }

  cut({ id }: Pick<RunView, 'id'>, part: ReportPart, text: string): void {
    this.cuts.push({ run: id, part, text });
  }

  leaveOut({ id, step }: RunView, part: ReportPart): void {
    const remedy = step ? ' A report of this step alone has more room.' : '';
    this.cuts.push({ run: id, part, text: `Left out, to keep the report small.${remedy}`, isTotal: true });
  }
}
