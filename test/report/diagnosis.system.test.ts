import { gzipSync } from 'node:zlib';
import { launchChromium } from '../../bench/chromium';
import { diagnose } from '../../lib/measure/diagnosis';
import { diagnosisHtml } from '../../lib/report/diagnosis/html';
import { diagnosisText } from '../../lib/report/diagnosis/terminal';
import { files, samples, stat } from '../measure/counters/recorded';
import { describeWith } from '../rigs/needs';

const NAME = '<img src=x>\x1b[2J';
const sample = (symbol) =>
  `app 7/7\n\tffffffff81c0ffee ${symbol} ([kernel.kallsyms])\n\t401000 main (/app)\n\n`;
const recording = {
  facts: `host=${NAME}\nuser=0\nport=80`,
  ...files((n) => ({ servers: '7 1000', processes: stat(7, NAME, { user: n * 40, system: n * 60 }) })),
  samples: samples([11, 12, 13]),
  'profile/perf.txt.gz': gzipSync(sample('tcp_ack').repeat(75) + sample('nf_hook_slow').repeat(25)).toString(
    'base64',
  ),
};
const diagnosed = diagnose(new Map(Object.entries(recording)), { again: [] });

test("a process's name cannot control the terminal", () => {
  expect(diagnosisText(diagnosed)).toMatch(/^2 findings: file-limit, netfilter\./);
  expect(diagnosisText(diagnosed)).not.toContain('\x1b');
});

describeWith(['chromium'], 'a diagnosis in Chromium', () => {
  test('fits a phone, keeps names as text, and has a flame graph that can be searched', async () => {
    const browser = await launchChromium();
    try {
      const page = await browser.newPage({ offline: true, viewport: { width: 375, height: 700 } });
      const complaints = [];
      page
        .on('pageerror', (error) => complaints.push(error))
        .on('console', (line) => complaints.push(line.text()));
      await page.setContent(diagnosisHtml(diagnosed));

      expect(await page.locator('#findings h3').allTextContents()).toEqual([
        '1. file-limit',
        '2. netfilter',
        'Notes',
      ]);
      expect(await page.locator('img').count()).toBe(0);
      expect(await page.evaluate(() => globalThis.document.documentElement.scrollWidth)).toBe(375);
      await page.fill('#flame-search', 'nf_');
      expect(await page.textContent('#flame-matches')).toBe('Matches: 25.0% of all');
      expect(complaints).toEqual([]);
    } finally {
      await browser.close();
    }
  });
});
