/** A whole's `relay` folder on a host, reached through its shell. */
import { join } from 'node:path/posix';
import { mustInFolder } from '../hosts/absence';
import { type Host } from '../hosts/host';
import { HostError } from '../hosts/link';
import { upload } from '../hosts/upload';
import { oneLine, quote } from '../model/text';
import { leaveEnclosingJob } from '../schedulers/commands';
import { enter, relayFolderOf } from '../sources/native/layout';
import { isKeeper } from '../sources/native/stage';
import { planFiles, webhookConfig } from './plan-files';
import type { LatestTurn, RelayFolder } from './relay-folder';
import { turnText } from './turn-text';

// Enough that a party which is slow finds the turn before its own still there.
const keptTurns = 20;
// A relay that is killed while it sends leaves its mark behind.
const sendingMinutes = 3;

const look = (leaseMs: number) => `echo ${leaseMs > 0 ? `$(($(date +%s) + ${Math.ceil(leaseMs / 1000)}))` : 0} >lease
turn=$(ls turns | sort -n | tail -n 1)
[ ! "$turn" ] || bash install.sh "turns/$turn" || exit
echo "\${turn:-0}"; tail -c 500 trouble 2>/dev/null; printf '\\0'
[ ! "$turn" ] || grep -a '^array' "turns/$turn"; true`;

/** As `take_turn` of relay.sh. What only earlier turns needed is then deleted. */
const take = (number: number, plan: string | null) => `draft=$(mktemp turn.XXXXXX) && cat >"$draft" || exit
ln "$draft" turns/${number} 2>/dev/null; code=$?; rm -f "$draft"
[ -e turns/${number} ] || { echo "$PWD/turns cannot be written, or takes no hard links." >&2; exit 1; }
[ $code = 0 ] && [ -e turns/${Math.max(1, number - 1)} ] || exit 0
for old in $(ls turns | sort -n); do [ "$old" -gt ${number - keptTurns} ] || rm -f "turns/$old"; done
for old in plans/*; do [ "$old" = plans/${plan} ] || rm -rf "$old"; done
${plan ? '' : 'rm -f webhook'}
echo taken`;

const claim = (mark: string) => `[ -d relay ] && mkdir -p relay/told && cd relay/told || exit 0
[ "$(cat ${mark} 2>/dev/null)" != sending ] || find ${mark} -mmin +${sendingMinutes} -exec rm -f {} +
(set -C; echo chunkwatch >${mark}) 2>/dev/null; cat ${mark}`;

function readTurn(answer: string, folder: string): LatestTurn {
  const [, number, trouble = '', arrays = ''] = /^(\d+)\n([^\0]*)\0(.*)$/s.exec(answer) ?? [];
  const ceilings = [...arrays.matchAll(/^array\t\d+\t(\d+)\t([^\t]+)\t[^\t]+\t(\d+)/gm)].map(
    ([, array, path = '', ceiling]) => ({
      folder: join(folder, path, '../../..'),
      array: Number(array),
      ceiling: Number(ceiling),
    }),
  );
  return { number: Number(number), ceilings, trouble: oneLine(trouble) || null };
}

export function remoteRelay(host: Host, whole: string): RelayFolder {
  const folder = relayFolderOf(whole);
  const inFolder = async (guard: string, script: string, text?: string) => {
    const lines = [enter(whole), guard, 'mkdir -p relay/turns && cd relay || exit', script];
    const { stdout } = await mustInFolder(host, lines.join('\n'), { input: Buffer.from(text ?? '') });
    return stdout.toString();
  };
  return {
    look: async (run, leaseMs) => readTurn(await inFolder(isKeeper(run), look(leaseMs)), folder),
    async writePlan(plan) {
      const { webhook } = plan.notify;
      await inFolder(
        '',
        `rm -f webhook${webhook ? ' && umask 077 && cat >webhook' : ''}`,
        webhook ? webhookConfig(webhook) : '',
      );
      await upload(host, folder, await planFiles(plan));
    },
    takeTurn: async (run, number, handover) =>
      (await inFolder(isKeeper(run), take(number, handover?.planKey ?? null), turnText(handover))) !== '',
    async tend() {
      const script = quote(`${folder}/relay.sh`);
      const answer = await host.runLoggedIn(`[ -e ${script} ] || exit 0
        ${leaveEnclosingJob} CHUNKWATCH_RELAY=ready bash ${script} tend`);
      if (answer.code !== 0) throw new HostError(oneLine(answer.stderr) || `exit ${answer.code}`);
    },
    async claim(key, channel) {
      const { stdout } = await mustInFolder(host, `${enter(whole)}\n${claim(quote(`${key}.${channel}`))}`);
      const said = stdout.toString().trim();
      return said === 'sent' ? said : said === 'sending' ? 'busy' : 'mine';
    },
  };
}
