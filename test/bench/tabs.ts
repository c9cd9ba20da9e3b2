// Tabs as a user has them. Playwright's own pages all count as being in front, so these are opened behind its back.
import { until } from '../support/until';

const noteLongest = `window.longest = 50; new PerformanceObserver((list) => {
  longest = Math.max(longest, ...list.getEntries().map(({ duration }) => duration));
}).observe({ type: 'longtask' })`;

/** Opens a run this many times, in one window or in a window each. Chromium tells only of tasks over 50 ms. */
export async function openTabs(browser, app, id, count, newWindow) {
  const devtools = await browser.newBrowserCDPSession();
  const answers = new Map();
  let asked = 0;
  devtools.on('Target.receivedMessageFromTarget', ({ message }) => {
    const { id, result } = JSON.parse(message);
    answers.get(id)?.(result?.result.value);
  });
  const evaluate = ({ sessionId }, expression) =>
    new Promise((resolve) => {
      answers.set(++asked, resolve);
      const message = JSON.stringify({ id: asked, method: 'Runtime.evaluate', params: { expression } });
      void devtools.send('Target.sendMessageToTarget', { sessionId, message });
    });

  const tabs = [];
  while (tabs.length < count) {
    const url = await app.address(`/runs/${id}`);
    const window = (newWindow || tabs.length === 0) && { newWindow: true, width: 1280, height: 800 };
    const { targetId } = await devtools.send('Target.createTarget', { url, ...window });
    const tab = { targetId, ...(await devtools.send('Target.attachToTarget', { targetId })) };
    await until(() => evaluate(tab, 'document.querySelector("canvas")?.width > 300'));
    await evaluate(tab, noteLongest);
    tabs.push(tab);
  }
  const inEach = (expression) => Promise.all(tabs.map((tab) => evaluate(tab, expression)));
  return {
    inEach,
    async longestTaskDuring(work) {
      await inEach('longest = 50');
      await work();
      return Math.max(...(await inEach('longest')));
    },
    close: () => Promise.all(tabs.map(({ targetId }) => devtools.send('Target.closeTarget', { targetId }))),
  };
}
