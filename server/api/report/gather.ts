/** Asks the server's own routes for all that the report's page will ask for, and keeps as much as has room. */
import type { Engine } from '../../engine/engine';
import { figureChoices } from '../../model/analysis/figures';
import type { ReportContents } from '../../model/api/report-views';
import type { ProfileView } from '../../model/api/profile-views';
import type { RunView } from '../../model/api/views';
import { membersOf } from '../../model/steps/members';
import { packageVersion } from '../../system/paths';
import { addCurves } from './curves';
import { about, bytesOf, Draft, type OtherHandlers } from './draft';
import { filesOf } from './files';
import { withLabelsIn } from './labels';
import { addPictures } from './pictures';
import { secretsOf } from './secrets';

/** In bytes, for all steps together. The pictures come last, and take all that is left. */
const most = {
  files: 50_000,
  labels: 1_200_000,
  timing: 1_200_000,
  colours: 1_200_000,
  curves: 1_600_000,
  pictures: Infinity,
};

/** Gives the profile as it was kept. The grid asks for one too, so a bare one always stays. */
async function addTiming(draft: Draft, step: RunView, room: number): Promise<ProfileView> {
  const [profile, ...charts] = await Promise.all([
    draft.ask('GET /runs/{id}/profile', about(step)),
    draft.ask('GET /runs/{id}/timing', about(step)),
    draft.ask('GET /runs/{id}/course', about(step)),
  ]);
  if (draft.keep([profile, ...charts], room)) return profile.result;
  draft.leaveOut(step, 'timing');
  const bare = { ...profile.result, phases: {}, metrics: {}, unstacked: [], nodes: [], stragglers: [] };
  draft.keep([{ ...profile, result: bare }]);
  return bare;
}

/** Gives the figures that had room. What the chunks found goes before how they ran. */
async function addColours(draft: Draft, step: RunView, profile: ProfileView, room: number): Promise<string[]> {
  const all = figureChoices(profile).map(([figure]) => figure);
  const isMetric = (figure: string) => Number(figure.startsWith('metric:'));
  const [first = '', ...others] = all;
  const end = draft.size + room;
  const kept: string[] = [];
  for (const figure of [first, ...others.toSorted((a, b) => isMetric(b) - isMetric(a))]) {
    const answer = await draft.ask('GET /runs/{id}/figure', { ...about(step), query: { figure } });
    if (!draft.keep([answer], end - draft.size)) break;
    kept.push(figure);
  }
  if (kept.length < all.length)
    draft.cut(step, 'grid', `It can be coloured by ${kept.length} of ${all.length} figures.`);
  return draft.masked(kept);
}

export async function gather(engine: Engine, handlers: OtherHandlers, id: string): Promise<ReportContents> {
  const named = engine.runs.select(id);
  // Series are read apart from states, and may lag behind a run that has just ended.
  for (const tracked of named.steps) await engine.series.of(tracked)?.catchUp();
  const draft = new Draft(handlers, secretsOf(engine, named.whole));
  const madeAt = new Date().toISOString();
  // Nothing is waited for between the counts and the grids, so they agree also while the run goes.
  const { result: view } = await draft.ask('GET /runs/{id}', { params: { id } });
  const members = membersOf(view);
  const grids = await Promise.all(
    members.map(async (member) => ({ member, ...(await draft.ask('GET /runs/{id}/grid', about(member))) })),
  );
  const steps = view.steps ?? [view];

  const run = draft.masked({ ...view, away: undefined });
  const files = filesOf(named, draft, most.files);
  draft.size += bytesOf([run, files]);
  draft.keep(await Promise.all(members.map((member) => draft.ask('GET /runs/{id}/failures', about(member)))));
  draft.keep([await draft.ask('GET /runs/{id}/cost', about(view))]);
  await draft.shareOut(most.labels, grids, ({ member, path, result }, room) => {
    const { grid, cuts } = withLabelsIn(room, result, draft);
    draft.keep([{ path, result: grid }]);
    for (const text of cuts) draft.cut(member, 'grid', text);
  });

  const course = view.steps && (await draft.ask('GET /runs/{id}/course', about(view)));
  if (course && !draft.keep([course], most.timing / 2)) draft.leaveOut(view, 'timing');
  const timed = await draft.shareOut(most.timing, steps, async (step, _, room) => ({
    step,
    profile: await addTiming(draft, step, room),
  }));
  const figures: ReportContents['figures'] = {};
  await draft.shareOut(most.colours, timed, async ({ step, profile }, room) => {
    figures[step.id] = await addColours(draft, step, profile, room);
  });

  const curves: ReportContents['curves'] = {};
  const withCurves = steps.filter(({ series }) => series.curves.length > 0);
  await draft.shareOut(most.curves, withCurves, async (step, room) => {
    curves[step.id] = await addCurves(draft, step, room);
  });
  const outputs = grids.flatMap(({ member, result }) => member.pictures.map((output) => ({ member, result, output })));
  const pictures = await draft.shareOut(most.pictures, outputs, ({ member, result, output }, room) =>
    addPictures(draft, member, result, output, room),
  );

  const { answers, cuts, secrets } = draft;
  const version = packageVersion();
  return {
    version,
    madeAt,
    run,
    answers,
    figures,
    curves,
    pictures,
    files,
    cuts: draft.masked(cuts),
    masked: [...secrets.masked],
  };
}
