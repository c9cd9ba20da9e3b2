/** Puts a message in the outbox, for each channel, when a run has news or its cluster needs a login. */
import { EventEmitter } from 'node:events';
import { withWebhookBack } from '../../formats/notify-text';
import { sendMail } from '../../hosts/mail';
import { badInput, messageOf } from '../../model/errors';
import { groupBy } from '../../model/lists';
import type { Delivery } from '../../model/notify/delivery';
import { messageKey, subjectOf } from '../../model/notify/message';
import { type Channel, channels, type NotifySettings, noSettings } from '../../model/notify/settings';
import { newsOfLogin, testMessage } from '../../model/notify/text';
import type { RunEvent } from '../../model/run/events';
import { wholeIdOf } from '../../model/steps/names';
import type { MessageStore } from '../../store/messages';
import type { Clusters } from '../clusters/registry';
import type { Environment } from '../environment';
import type { Runs } from '../runs/registry';
import type { TrackedRun } from '../runs/tracked-run';
import type { Whole } from '../steps/whole';
import { messageAbout, runInMessage } from './compose';
import { endingsSoFar, newsOf } from './news';
import { type Claim, Outbox } from './outbox';

const ownSettingsOf = ({ members }: Whole) => members.find(({ run }) => run.spec.notify)?.run.spec.notify ?? {};

const untried = { state: 'pending', tries: 0, problem: null } as const;

export class Messages extends EventEmitter<{ changed: [] }> {
  readonly outbox: Outbox;
  /** The last that could be read, so that a mistake in config.yaml loses no message. */
  private general = noSettings;
  private outages = new Set<string>();
  /** For each open transaction, the events of each whole that it has changed. */
  private readonly noted = new WeakMap<object, Map<Whole, Set<RunEvent['type']>>>();

  constructor(
    private readonly runs: Runs,
    private readonly clusters: Clusters,
    private readonly store: MessageStore,
    private readonly here: Pick<Environment, 'home' | 'clock' | 'receivers'>,
    claim: Claim,
  ) {
    super();
    const courier = {
      wayFor: (delivery: Delivery) => this.wayFor(delivery),
      knows: (whole: string) => this.wholeWith(whole) !== undefined,
      onChange: () => void this.emit('changed'),
    };
    this.outbox = new Outbox(store, here.clock, courier, claim);
  }

  /** Once the runs are loaded. */
  start(): void {
    const { runs, store } = this;
    this.readSettings();
    this.outages = new Set(store.outages());
    for (const whole of runs.wholes()) if (!store.endingsOf(whole.id)) store.saveEndings(whole.id, endingsSoFar(whole));
    runs.on('committing', (tracked, events) => this.noteCommit(tracked, events));
    runs.on('removed', ({ run }) => store.forgetEndings(wholeIdOf(run)));
    this.clusters.on('changed', () => this.noteConnections());
    this.outbox.start();
  }

  /** Those of config.yaml. `problem` is a mistake there. */
  readSettings(): { settings: NotifySettings; problem: string | null } {
    try {
      this.general = this.here.receivers?.readSettings() ?? noSettings;
      return { settings: this.general, problem: null };
    } catch (error) {
      return { settings: this.general, problem: messageOf(error) };
    }
  }

  /** Its run file's, and otherwise those of config.yaml. It holds the webhook's address. */
  settingsFor(whole: Whole): NotifySettings {
    return this.over(ownSettingsOf(whole));
  }

  /** How many endings it has been through, which numbers its next message. */
  endingsOf(whole: Whole): number {
    return this.store.endingsOf(whole.id)?.count ?? 0;
  }

  /** Newest first. */
  recent(limit: number): Delivery[] {
    return this.store.recent(limit);
  }

  /** A run file that a page was given has a word in place of its webhook's address. */
  withAddress<Source extends { text?: string }>(source: Source): Source {
    const addressOf = (id: string) => {
      const whole = this.wholeWith(id);
      return whole && ownSettingsOf(whole).webhook;
    };
    return source.text === undefined ? source : { ...source, text: withWebhookBack(source.text, addressOf) };
  }

  /** Tries each channel once. A mail goes through `cluster`. */
  async test(cluster: string, whole?: Whole): Promise<Delivery[]> {
    const { problem } = this.readSettings();
    if (problem) throw badInput(problem);
    const own = whole ? ownSettingsOf(whole) : {};
    const test = { ...untried, id: 0, at: this.here.clock.now(), whole: null, key: null, message: testMessage };
    const tests = this.channelsIn(this.over(own)).map((channel) =>
      this.outbox.tryOnce({ ...test, channel, cluster, own }),
    );
    if (tests.length > 0) return Promise.all(tests);
    throw badInput(
      `No messages are set up. Do that on the Messages page, or in ${this.here.home.config}. Example: notify: {mail: me@example.org}`,
    );
  }

  private over(own: Partial<NotifySettings>): NotifySettings {
    return { ...this.readSettings().settings, ...own };
  }

  private channelsIn(settings: NotifySettings): Channel[] {
    return channels.filter((channel) => settings[channel] !== null);
  }

  private wholeWith(id: string | null): Whole | undefined {
    return this.runs.wholes().find((whole) => whole.id === id);
  }

  /** Within a transaction. `parts.at` is the same on all channels, which shows that they have one message. */
  private add(whole: Whole, parts: Pick<Delivery, 'at' | 'message' | 'key' | 'channel' | 'cluster'>): void {
    this.store.add({ ...untried, ...parts, whole: whole.id, own: ownSettingsOf(whole) });
    this.runs.commits.together(({ afterwards }) =>
      afterwards.push(() => {
        this.outbox.wake();
        this.emit('changed');
      }),
    );
  }

  private noteCommit(tracked: TrackedRun, events: readonly RunEvent[]): void {
    this.runs.commits.together((transaction) => {
      const noted = this.noted.get(transaction) ?? new Map<Whole, Set<RunEvent['type']>>();
      // It goes last, since a whole adds its own events at the end of the transaction too.
      const finish = () => {
        if (transaction.beforeEnd.size > 0) return void transaction.beforeEnd.add(finish);
        for (const [whole, types] of noted) this.tell(whole, types);
      };
      if (noted.size === 0) transaction.beforeEnd.add(finish);
      const whole = this.runs.wholeOf(tracked);
      noted.set(whole, new Set([...(noted.get(whole) ?? []), ...events.map(({ type }) => type)]));
      this.noted.set(transaction, noted);
    });
  }

  private tell(whole: Whole, events: ReadonlySet<RunEvent['type']>): void {
    const { cluster } = whole.first.run;
    const before = this.store.endingsOf(whole.id);
    const { news, endings } = newsOf(whole, events, before, this.clusters.get(cluster)) ?? {};
    if (endings) this.store.saveEndings(whole.id, endings);
    const chosen = news ? this.channelsIn(this.settingsFor(whole)) : [];
    if (!news || chosen.length === 0) return;
    const message = messageAbout(whole, news, this.here.home);
    const key = messageKey(news, before?.count ?? 0);
    const at = this.here.clock.now();
    for (const channel of chosen) this.add(whole, { at, message, key, channel, cluster });
  }

  private noteConnections(): void {
    try {
      for (const { config, host } of this.clusters.all()) {
        const isKnown = this.outages.has(config.name);
        if (host.connection === 'needs-login' && !isKnown) this.tellOfLogin(config.name);
        if (host.connection !== 'connected' || !isKnown) continue;
        this.store.noteOutage(config.name, false);
        this.outages.delete(config.name);
        this.outbox.hurry();
      }
    } catch (error) {
      // The next poll comes here again.
      console.error(`Messages: ${messageOf(error)}`);
    }
  }

  /** Each receiver is told once, however many runs name it. */
  private tellOfLogin(cluster: string): void {
    const active = this.runs
      .wholes()
      .filter(({ first, state }) => first.run.cluster === cluster && state === 'running');
    if (active.length === 0) return;
    const settings = active.map((whole) => ({ whole, ...this.settingsFor(whole) }));
    // A cluster that needs a login cannot mail that, but another may.
    const other = this.clusters.all().find(({ config, host }) => config.ssh && host.connection === 'connected');
    const at = this.here.clock.now();
    this.runs.commits.together(() => {
      this.store.noteOutage(cluster, true);
      for (const channel of channels.filter((one) => one !== 'mail' || other)) {
        const receivers = groupBy(
          settings.filter((one) => one[channel] !== null),
          (one) => JSON.stringify(one[channel]),
        );
        for (const [first, ...others] of receivers.values()) {
          if (!first) continue;
          const message = newsOfLogin(cluster, [
            runInMessage(first.whole),
            ...others.map(({ whole }) => runInMessage(whole)),
          ]);
          const through = channel === 'mail' && other ? other.config.name : cluster;
          this.add(first.whole, { at, message, key: null, channel, cluster: through });
        }
      }
    });
    this.outages.add(cluster);
  }

  /** By the settings as they are now, so that a message which waits goes to the corrected address. */
  private wayFor({ whole: id, own, channel, cluster, message }: Delivery) {
    const { receivers } = this.here;
    const whole = this.wholeWith(id);
    const { webhook, mail, command } = whole ? this.settingsFor(whole) : this.over(own);
    const isOld = message.event === 'login' && !this.outages.has(whole?.first.run.cluster ?? '');
    if (!receivers || isOld) return null;
    const body = JSON.stringify(message);
    if (channel === 'webhook')
      return webhook === null ? null : (signal: AbortSignal) => receivers.post(webhook, body, signal);
    if (channel === 'command') return command && ((signal: AbortSignal) => receivers.run(command, body, signal));
    return mail === null
      ? null
      : () => sendMail(this.clusters.find(cluster).host, mail, subjectOf(message.text), message.text);
  }
}
