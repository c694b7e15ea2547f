// drift has Node load this before a provider. Node heeds no proxy by itself, and Pulumi's host of dynamic
// providers does not print the stack of an error in a create or update.
"use strict";
const http = require("http");
const https = require("https");
const Module = require("module");
const { urlToHttpOptions } = require("url");

function routeFetch(proxy, authorization) {
  if (typeof Headers === "undefined") return;
  new Headers(); // loads fetch, which then has its dispatcher
  for (const key of Object.getOwnPropertySymbols(globalThis)) {
    if (!key.description?.startsWith("undici.globalDispatcher.")) continue;
    const direct = globalThis[key];
    globalThis[key] = {
      dispatch(request, handler) {
        const origin = new URL(request.origin);
        const headers = withHeaders(request.headers, { host: origin.host, "proxy-authorization": authorization });
        const path = origin.origin + request.path;
        return direct.dispatch({ ...request, origin: proxy.origin, path, headers }, handler);
      },
      close: () => direct.close(),
      destroy: () => direct.destroy(),
    };
  }
}

// Headers are an object, or a flat list of names and values.
function withHeaders(headers, more) {
  const given = Array.isArray(headers) ? headers : Object.keys(headers ?? {});
  if (given.some((name) => String(name).toLowerCase() === "host")) delete more.host;
  return Array.isArray(headers) ? [...headers, ...Object.entries(more).flat()] : { ...headers, ...more };
}

function routeRequests(proxy, authorization) {
  const plain = http.request;
  for (const [client, protocol] of [[http, "http:"], [https, "https:"]]) {
    const direct = client.request;
    client.request = (...args) => {
      const callback = args.find((arg) => typeof arg === "function");
      const options = Object.assign({}, ...args.filter((arg) => arg !== callback).map(optionsOf));
      const name = options.hostname ?? options.host ?? "localhost";
      const host = name.includes(":") ? `[${name}]` : name;
      const origin = new URL(`${options.protocol ?? protocol}//${host}:${options.port ?? ""}`);
      if (options.socketPath || origin.host === proxy.host) return direct(...args);
      return plain({
        host: proxy.hostname,
        port: proxy.port,
        path: origin.origin + (options.path ?? "/"),
        headers: withHeaders(options.headers, { host: origin.host, "proxy-authorization": authorization }),
        method: options.method,
        auth: options.auth,
        signal: options.signal,
        timeout: options.timeout,
      }, callback);
    };
    client.get = (...args) => client.request(...args).end();
  }
}

function optionsOf(arg) {
  return typeof arg === "string" || arg instanceof URL ? urlToHttpOptions(new URL(arg)) : arg;
}

// The host compiles a dynamic provider as a module without a file.
function traceDynamicProviders() {
  const compile = Module.prototype._compile;
  Module.prototype._compile = function (code, file, ...rest) {
    if (file) return compile.call(this, code, file, ...rest);
    const result = compile.call(this, code, "<dynamic provider>", ...rest);
    const { handler } = this.exports;
    if (typeof handler === "function") this.exports.handler = () => traced(handler());
    return result;
  };
}

function traced(provider) {
  return new Proxy(provider, {
    get(target, name) {
      if (typeof target[name] !== "function") return target[name];
      return async (...args) => {
        try {
          return await target[name](...args);
        } catch (error) {
          console.error(error?.stack);
          throw error;
        }
      };
    },
  });
}

Error.stackTraceLimit = 50; // a client library may lie between the error and the provider's line
traceDynamicProviders();
if (process.env.DRIFT_PROXY) {
  const proxy = new URL(process.env.DRIFT_PROXY);
  const authorization = "Basic " + Buffer.from(`${proxy.username}:${proxy.password}`).toString("base64");
  routeFetch(proxy, authorization);
  routeRequests(proxy, authorization);
}
