import { zip } from '../../support/archives';
import { join, wide } from '../../support/binary-office';
import { eml } from '../../support/carriers';
import { svg } from '../../support/content-samples';
import { msg } from '../../support/outlook-samples';
import { traitCases } from '../../support/trait-cases';

const { inspector, cases } = traitCases();

const page = (body: string) => `<!doctype html><html><body>${body}</body></html>`;
const typed = (declarations: string, body = '') =>
  `<?xml version="1.0"?><!DOCTYPE svg [${declarations}]>${svg(body)}`;
const book = (chapter: string) =>
  zip({ mimetype: 'application/epub+zip', 'one.xhtml': page(chapter), 'a.css': 'p{}' });
const htmlMail = (body: string, headers = '') =>
  `From: Jo\nMIME-Version: 1.0\nContent-Type: text/html\n${headers}\n${body}`;
const SVG = 'http://www.w3.org/2000/svg';

cases(['html', 'script'], {
  'a script': page('<script>a()</script>'),
  'in upper case, from elsewhere': page('<SCRIPT SRC=//example.org/a.js></SCRIPT>'),
  'a script with a second type': page('<script type=module type=application/json>a()</script>'),
  'a handler after a slash': page('<img/src="x"/OnError=a()>'),
  'a link with blanks and entities': page('<a href=" &#1;Ja&Tab;va\nscr&#x69;pt&colon;a()">a</a>'),
  "a form's action": page('<button formaction="javascript:a()">'),
  'a refresh': page('<meta http-equiv=refresh content="0; URL=\'javascript:a()\'">'),
  "a frame's own page": page('<iframe srcdoc="&lt;img src=x onerror=a()&gt;"></iframe>'),
  "a link in a frame's own page": page('<iframe srcdoc="&lt;a href=javascript&amp;colon;a()&gt;"></iframe>'),
  "in a drawing's style": page('<svg><style><img src=x onerror=a()></style></svg>'),
  'behind an end tag in an attribute': page('<noscript><p title="</noscript><img src=x onerror=a()>">'),
  'behind a comment that ends at once': page('<!--><script>a()</script>-->'),
  'behind a comment that ends oddly': page('<!-- --!><script>a()</script>-->'),
  'behind a style sheet that seems to close itself': page('<style/><!--</style><script>a()</script>-->'),
  'behind a data block that does': page('<script type="text/plain"/><!--</script><script>a()</script>-->'),
  'behind an end tag in a comment': page('<noscript><!--</noscript><script>a()</script>-->'),
  'in what seems character data': page('<![CDATA[><script>a()</script>]]>'),
  'with an escape of ISO-2022-JP in its name': page(
    '<meta charset=iso-2022-jp><scr\x1b(Bipt>a()</scr\x1b(Bipt>',
  ),
  'in UTF-16': join('\xff\xfe', wide(page('<script>a()</script>'))),
  'after a megabyte': page(`${'<p>Hello</p>'.repeat(90_000)}<script>a()</script>`),
  PHP: page('<?php echo 1; ?>'),
});

cases(['html'], {
  'a page': page(
    '<a href="https://example.org/javascript:" title="JavaScript: a guide" data-onclick=a only>a</a>',
  ),
  'a page about scripts': page(
    '<code>&lt;script&gt; onclick=a() javascript:</code><!-- <script>a()</script> -->',
  ),
  'a style sheet in a comment': page('<a href="#">&#65;</a><!--[if mso]><style>p{}</style><![endif]-->'),
  'a block of data': page('<script type="application/ld+json">{}</script>'),
});

cases(['script'], {
  'an SVG with a script': svg('<script>a()</script>'),
  'with a prefix': `<s:svg xmlns:s="${SVG}"><s:script>a()</s:script></s:svg>`,
  'with a handler': `<svg xmlns="${SVG}" onload="a()"/>`,
  'with a link': svg('<a x:href="&#106;ava&#9;script:a()"/>'),
  'with an animated link': svg('<a><animate attributeName="href" values="#a;javascript:a()"/></a>'),
  'with a script in an entity': typed('<!ENTITY a "&#60;script>a()&#60;/script>"><!ENTITY b "&a;">', '&b;'),
  'with a link of entities': typed("<!-- ]> --><!ENTITY a 'va'>", '<a href="ja&a;script:a()"/>'),
  'with an entity that another declares': typed('<!ENTITY % a "<!ENTITY b \'<script/>\'>">%a;', '&b;'),
  'with a handler as a default': typed('<!ATTLIST svg id CDATA #IMPLIED onload CDATA "a()">'),
  'with a type that XML does not see': svg('<script TYPE="text/plain">a()</script>'),
  'behind a quote in an entity': typed(`<!ENTITY a '">'>`, '<g id="&a;" onload="a()"/>'),
  'behind an entity in a comment': typed('<!ENTITY a "--><![CDATA[">', '<!-- &a; --><script>a()</script>'),
  'with an escape of ISO-2022-JP': `<?xml version="1.0" encoding="ISO-2022-JP"?>${svg('<g on\x1b(Bload="a()"/>')}`,
  'in other XML':
    '<?xml version="1.0"?><a><h:script xmlns:h="http://www.w3.org/1999/&#120;html">a()</h:script></a>',
  "in a book's chapter": book('<script>a()</script>'),
});

cases(['html in (data URL 1)', 'script in (data URL 1)'], {
  'one in a page that starts with words': 'Hi <iframe src="data:text/html,%3Cscript%3Ea()%3C/script%3E">',
  'a page in a data URL': svg('<a href="data:text/html,Hello%3Cscript%3Ea()%3C/script%3E"/>'),
});
cases(['script in body.html'], { "a mail's body": htmlMail('<script>a()</script>') });
cases(['html in a.html'], { 'an attached page': eml({ 'a.html': page('Hello') }) });
cases(['html in body.html'], {
  'a saved page': htmlMail(page('Hello'), 'Content-Location: https://example.org/\n'),
  'an attached page without a name': htmlMail(page('Hello'), 'Content-Disposition: attachment\n'),
});

cases(['external_content'], {
  'an entity in XML': '<?xml version="1.0"?>\n<!DOCTYPE a [<!ENTITY b SYSTEM "file:///a.txt">]><a>&b;</a>',
  'a parameter entity': '<!DOCTYPE a [ <!ENTITY % b PUBLIC "b" "https://example.org/b.dtd"> %b; ]><a/>',
  'one in an SVG': typed('<!ENTITY a SYSTEM "a.txt">'),
  'one in UTF-16': join('\xff\xfe', wide('<!DOCTYPE a [<!ENTITY b SYSTEM "a.txt">]><a/>')),
  'one that another declares': typed('<!ENTITY % a "&#60;!ENTITY b SYSTEM \'a.txt\'>">%a;'),
});

cases([], {
  'an SVG': svg(
    '<text ink:only_selected="1" ink:onion="1">script onload=</text><a href="https://example.org/"/>',
  ),
  'an SVG with the usual document type': `<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "http://www.w3.org/svg11.dtd" [<!ENTITY ns "${SVG}">]><svg xmlns="&ns;"/>`,
  'a build file':
    '<?xml version="1.0"?><project onerror="stop"><script>make</script><object href="/a"/></project>',
  'XML about entities':
    '<?xml version="1.0"?><!-- <!ENTITY a SYSTEM "a"> --><a><![CDATA[<!ENTITY a SYSTEM "a">]]></a>',
  'a book': book('<p>Hello</p>'),
  'a mail in HTML, with an attachment': eml({ 'a.eml': htmlMail(page('Hello')) }),
  'an Outlook mail in HTML': msg({ '10130102': page('Hello') }),
});

test('entities that expand without end are a gap, and the traits before them stand', async () => {
  const levels = [...'abcdefghij'].map(
    (name, at) => `<!ENTITY ${name} "${`&${'bcdefghijk'[at]};`.repeat(10)}">`,
  );
  const file = typed(`<!ENTITY x SYSTEM "a.txt">${levels.join('')}`, '&a;');
  expect(await inspector.inspect(file, { wanted: { virus: true } })).toMatchObject({
    traits: [{ name: 'external_content', path: [] }],
    virus: { status: 'done', gaps: [{ reason: 'limit_exceeded', path: [] }] },
  });
});

cases(['html', 'script'], {
  'behind a long comment': `<!--${' '.repeat(300_000)}-->${svg('<script>a()</script>')}`,
  'words behind a comment, which a browser takes for a page': '<!-- a --> Hello <script>a()</script>',
});
