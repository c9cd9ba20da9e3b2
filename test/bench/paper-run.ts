// A run on the stand-in Slurm, with the real server, SSH, files and pages.
import { setTimeout as pause } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import { io } from 'socket.io-client';
import { PaperSlurm } from '../stand-ins/paper-slurm';
import { closing, dashboard } from '../support/fixtures';
import { chromiumPath } from '../support/machine.js';
import { until } from '../support/until';
import { megabytes } from './measure';

export async function paperRun(axes, settings = {}, rest = {}) {
  const slurm = closing(await PaperSlurm.open());
  const app = dashboard();
  app.configure({ lab: slurm.site.cluster({ poll: '10s', filePoll: '1s', ...settings }) });
  await app.address();
  const idleMegabytes = megabytes(app.server.pid, 'VmRSS');
  const id = await app.submit({ name: 'paper', cluster: 'lab', axes, command: 'true', ...rest });
  const view = () => app.api(`/runs/${id}`);
  const becomes = (holds) => until(view, holds, 900_000);

  /** Starts and ends this many jobs a second, until `isOver`. */
  async function flow(perSecond, isOver, ending = {}) {
    for (let next = Date.now(); !(await isOver()); await pause(next - Date.now())) {
      next = Math.max(next, Date.now() - 500) + 100;
      slurm.finish(perSecond / 10, ending);
      slurm.start(perSecond / 10);
    }
  }
  return { slurm, app, id, view, becomes, flow, idleMegabytes };
}

export function socketTo(app, id) {
  const socket = io(app.server.url, { auth: { token: app.server.token }, transports: ['websocket'] });
  return closing(socket.emit('watch', id));
}

export async function openBrowser() {
  // Tabs in the background are treated as in a user's browser.
  const ignoreDefaultArgs = ['--disable-background-timer-throttling', '--disable-renderer-backgrounding'];
  return closing(await chromium.launch({ executablePath: chromiumPath(), ignoreDefaultArgs }));
}

/** Opens a run's page. Gives the seconds from the navigation to the end of the frame after a canvas's first painting, and the bytes of data. */
export async function openRun(context, app, id, { query = '', paintsWith = 'fillText', restMs = 0 } = {}) {
  const page = await context.newPage();
  await page.addInitScript((method) => {
    const paint = CanvasRenderingContext2D.prototype[method];
    window.painted = new Promise((resolve) => {
      CanvasRenderingContext2D.prototype[method] = function (...what) {
        CanvasRenderingContext2D.prototype[method] = paint;
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() / 1000)));
        paint.apply(this, what);
      };
    });
  }, paintsWith);
  let socketBytes = 0;
  page.on('websocket', (socket) => socket.on('framereceived', ({ payload }) => (socketBytes += payload.length)));
  // A context's first page opens a window, whose own parts Chromium is still loading when the page begins.
  await pause(restMs);
  await page.goto(await app.address(`/runs/${id}${query}`), { waitUntil: 'commit' });
  const seconds = await page.evaluate(() => window.painted);
  const dataBytes = async () => {
    await page.waitForLoadState('networkidle');
    const entries = await page.evaluate(() => performance.getEntriesByType('resource').map((entry) => entry.toJSON()));
    return entries.reduce(
      (sum, { name, transferSize }) => sum + (name.includes('/api/') ? transferSize : 0),
      socketBytes,
    );
  };
  return { page, seconds, dataBytes };
}
