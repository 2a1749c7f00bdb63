// Unpacks the page's modules and starts it. Browsers refuse module files beside a page opened from disk.

const decode = (base64) => fetch(`data:;base64,${base64}`);

async function inflate(base64) {
  const { body } = await decode(base64);
  return new Response(body.pipeThrough(new DecompressionStream('gzip'))).arrayBuffer();
}

function fail(reason) {
  document.body.classList.remove('ready');
  document.querySelector('#status').textContent = reason;
}

(async () => {
  const { imports, modules, data } = JSON.parse(document.querySelector('#contents').textContent);
  for (const [name, packed] of Object.entries(modules)) {
    imports[name] = URL.createObjectURL(new Blob([await inflate(packed)], { type: 'text/javascript' }));
  }
  const textContent = JSON.stringify({ imports });
  document.head.append(Object.assign(document.createElement('script'), { type: 'importmap', textContent }));
  const page = await import('page').catch((cause) => {
    throw new Error('three.js did not load. Check the connection.', { cause });
  });
  await page.start(data);
})().catch((error) => {
  fail(`This page cannot be shown. ${error.message}`);
  throw error;
});
