// oidc-provider, which rotates refresh tokens and revokes a grant if one is used twice, beside a list that takes
// its tokens. Usage: oidc_server.mjs MODULE PORT
import {EventEmitter, once} from 'node:events';

const [module, port] = process.argv.slice(2);
const {default: Provider} = await import(module);
const client = (id, method) => ({
  client_id: id, client_secret: 'a secret+/:%', token_endpoint_auth_method: method,
  grant_types: ['client_credentials', 'refresh_token', 'authorization_code'], redirect_uris: ['https://app.example'],
});
const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [client('header', 'client_secret_basic'), client('form', 'client_secret_post')],
  features: {clientCredentials: {enabled: true}, devInteractions: {enabled: false}},
  scopes: ['offline_access', 'read'],
  rotateRefreshToken: true,
  findAccount: (_, accountId) => ({accountId, claims: () => ({sub: accountId})}),
});

// A test can hold the next request at one point: `asked` or `rotated` for a token, or `used` for a page.
const signals = new EventEmitter();
let holdAt, held;
async function pass(point) {
  if (point !== holdAt) return true;
  holdAt = undefined;
  signals.emit('held');
  return (await once(signals, 'release'))[0] === 'go';
}

const uses = new Map();
const controls = {
  async mint() {
    const grant = new provider.Grant({accountId: 'ana', clientId: 'header'});
    grant.addOIDCScope('offline_access read');
    return new provider.RefreshToken({
      accountId: 'ana', client: await provider.Client.find('header'), grantId: await grant.save(),
      scope: 'offline_access read', gty: 'authorization_code',
    }).save();
  },
  hold(point) { holdAt = point; held = once(signals, 'held'); },
  held: () => held,
  release: (how) => signals.emit('release', how),
};

provider.use(async (ctx, next) => {
  const [, first, second] = ctx.path.split('/');
  if (Object.hasOwn(controls, first)) {
    ctx.body = String(await controls[first](second));
  } else if (first === 'items') { // Each token is good for four pages.
    const text = ctx.get('Authorization').replace('Bearer ', '');
    const token = await provider.AccessToken.find(text) ?? await provider.ClientCredentials.find(text);
    uses.set(text, (uses.get(text) ?? 0) + 1);
    await pass('used');
    const after = Number(ctx.query.after ?? 0);
    ctx.body = after < 10 ? [{id: after + 1}] : [];
    ctx.status = token?.scope.includes('read') && uses.get(text) <= 4 ? 200 : 401;
  } else if (await pass('asked')) {
    await next();
    await pass('rotated');
  }
});
provider.listen(port, '127.0.0.1');
