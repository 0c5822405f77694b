export const code = (text: string): string => `\`${text}\``;
export const codeList = (words: readonly string[]): string => words.map(code).join(', ');
export const bullets = (items: readonly string[]): string => items.map((item) => `- ${item}`).join('\n');

export function generatedPage(title: string, blocks: readonly string[]): string {
  const warning = '<!-- Written by `npm run docs`. Edit the code, not this page. -->';
  return `${[`# ${title}`, warning, ...blocks].filter(Boolean).join('\n\n')}\n`;
}
