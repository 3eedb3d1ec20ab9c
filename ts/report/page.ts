import { writeWhole } from '../support/files.js';
import { packageVersion } from '../support/package.js';
import { type Content, clipped, Html, html } from './html.js';
import { withoutFolders } from './paths.js';

/** The page has no script, and this stops a browser from running or fetching anything all the same. */
const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

const STYLE = new Html(`
*{box-sizing:border-box;print-color-adjust:exact}
body{max-width:900px;margin:0 auto;padding:40px 30px;font:15px/1.5 system-ui,"Segoe UI",Helvetica,Arial,sans-serif;color:#1c2430;background:#fff;overflow-wrap:anywhere}
h1{font-size:27px;line-height:1.25;margin:6px 0 20px;letter-spacing:-.01em}
h2{font-size:20px;margin:40px 0 10px;padding-top:16px;border-top:1px solid #d5dae1;break-after:avoid}
h3{font-size:14px;margin:0 0 6px;break-after:avoid}
p{margin:0 0 12px}
h2+p,.legend{break-inside:avoid;break-after:avoid}
.kind{display:flex;justify-content:space-between;gap:20px;font-size:13px;color:#566070;margin:0}
.verdict{display:grid;grid-template-columns:repeat(3,1fr);gap:14px}
.verdict div{background:#f2f5f9;border-radius:6px;padding:14px 16px}
.verdict h3{color:#566070;font-size:13px;margin:0}
.verdict strong{display:block;font-size:22px;line-height:1.3;margin:2px 0 6px;color:#005a8d}
.verdict p{font-size:13.5px;margin:0}
.caution{border-left:4px solid #d55e00;background:#fdf3ec;padding:8px 14px;margin:14px 0 0}
.finding{font-size:16px;margin:18px 0 0}
.pair{display:grid;grid-template-columns:1fr 1fr;gap:0 30px}
figure{margin:16px 0;break-inside:avoid;min-width:0}
figure>svg{display:block;max-width:100%;height:auto}
figcaption,.legend,.gallery{font-size:12.5px;color:#566070}
figcaption{margin-top:6px}
.legend{display:flex;flex-wrap:wrap;gap:0 16px;margin-bottom:4px;color:#1c2430}
.legend i{font-style:normal;margin-right:5px}
.gallery{display:grid;grid-template-columns:repeat(var(--columns,6),minmax(0,1fr));gap:12px}
.gallery img,.gallery svg{display:block;width:100%;height:auto;aspect-ratio:1;object-fit:contain;margin-bottom:4px}
.gallery b{display:block;color:#1c2430}
.id{display:block;direction:rtl;text-align:left;white-space:nowrap;overflow:hidden;text-overflow:ellipsis}
table{border-collapse:collapse;width:100%;font-size:13px;margin:8px 0 14px}
th,td{text-align:left;vertical-align:top;padding:5px 18px 5px 0;border-bottom:1px solid #e4e8ed}
th{color:#566070;font-weight:600;border-color:#aab2bd;overflow-wrap:normal}
td.text:first-child{min-width:8em}
tr{break-inside:avoid}
.number{text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums}
ul{font-size:13px;padding-left:18px}
pre{font-size:11px;white-space:pre-wrap;background:#f2f5f9;padding:12px;border-radius:6px}
@media screen and (max-width:700px){.verdict,.pair{grid-template-columns:1fr}.gallery{--columns:2!important}body{padding:20px 16px}table{display:block;overflow-x:auto}td.text{min-width:6em}}
@page{margin:16mm}
@media print{body{padding:0;zoom:.8}}
`);

export interface Verdict {
  /** One sentence, which is the page's heading. */
  headline: string;
  cards: [question: string, answer: string, detail: string][];
  cautions: string[];
}

export async function writePage(
  path: string,
  title: string,
  { headline, cards, cautions }: Verdict,
  why: { finding?: string; cautions?: string[] } | undefined,
  sections: Content[],
): Promise<void> {
  const answers = cards.map(
    ([question, answer, detail]) => html`<div><h3>${question}</h3><strong>${answer}</strong><p>${detail}</p></div>`,
  );
  const made = `spectrograde ${packageVersion()}, ${new Date().toISOString().slice(0, 10)}`;
  const page = html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width,initial-scale=1">
<title>${clipped(title)}</title><link rel="icon" href="data:,"><style>${STYLE}</style></head>
<body><header><p class="kind"><span>${clipped(title)}</span><span>${made}</span></p><h1>${clipped(headline, 400)}</h1>
<div class="verdict">${answers}</div>
${[...cautions, ...(why?.cautions ?? [])].map((caution) => html`<p class="caution">${clipped(caution, 1000)}</p>`)}
${why?.finding !== undefined && html`<p class="finding"><b>What mattered most:</b> ${why.finding}</p>`}</header>
<main>${sections}</main></body></html>
`;
  await writeWhole(path, [withoutFolders(page).markup]);
}
