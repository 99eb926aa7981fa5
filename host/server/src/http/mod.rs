//! `recoat serve`: the REST API and the dashboard.

mod access;
mod catalog;
mod dashboard;
mod events;
mod problem;
mod runs;

use std::net::{SocketAddr, ToSocketAddrs};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::routing::get;
use axum::{Json, Router, middleware};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Semaphore;
use tower_http::cors::CorsLayer;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, OpenApi, Ref, ResponseBuilder};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use self::problem::Problem;
use crate::Error;
use crate::service::{Service, Setup};

#[derive(Clone, PartialEq)]
pub enum Access {
    /// The local user, on loopback, who proves it with this token.
    Token(String),
    /// Every user of the machine, on loopback.
    Dev,
    /// Callers whose keys are in this file.
    Keys(PathBuf),
    /// Anyone, on the examples.
    Demo,
}

impl Access {
    /// A token that lasts as long as the server.
    pub fn with_new_token() -> Result<Self, Error> {
        crate::keys::random().map(Self::Token)
    }

    fn is_local(&self) -> bool {
        matches!(self, Self::Token(_) | Self::Dev)
    }

    /// A browser sends no fragment, so the token stays out of logs and referrers.
    fn url(&self, address: SocketAddr) -> String {
        match self {
            Self::Token(token) => format!("http://{address}/#token={token}"),
            _ => format!("http://{address}"),
        }
    }
}

pub struct Options {
    pub access: Access,
    pub host: String,
    pub port: u16,
    /// Requests a minute, for each key or address.
    pub rate: NonZeroU32,
    pub cors_origins: Vec<String>,
    /// Whether the last address in X-Forwarded-For is the caller's.
    pub trust_proxy: bool,
    pub keep_runs: u32,
    pub keep_for: Duration,
    pub drain: Duration,
}

struct App {
    service: Arc<Service>,
    options: Options,
    limiter: DefaultKeyedRateLimiter<String>,
    /// For the requests that load plugins or models, and so take much memory.
    heavy: Arc<Semaphore>,
}

type Shared = axum::extract::State<Arc<App>>;

#[derive(utoipa::OpenApi)]
#[openapi(
    info(
        title = "Recoat",
        description = "Audits, migrates and upgrades the projects that the operator registered."
    ),
    components(schemas(Problem))
)]
struct Description;

/// Serves until SIGTERM or SIGINT. `announce` gets the URL to open once it listens.
pub fn serve(mut setup: Setup, options: Options, announce: impl FnOnce(&str)) -> Result<(), Error> {
    let address = address(&options)?;
    match &options.access {
        Access::Demo => (setup.projects, setup.model) = Default::default(),
        Access::Keys(file) if crate::Keys::read(file)?.keys.is_empty() => {
            return Err(Error::NoKeys(file.clone()));
        }
        _ => {}
    }
    let failed = |cause: std::io::Error| Error::Listen { address, cause };
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .max_blocking_threads(32)
        .enable_all()
        .build()
        .map_err(failed)?;
    let listener = runtime.block_on(tokio::net::TcpListener::bind(address)).map_err(failed)?;
    let (heavy, limiter) =
        (Arc::new(Semaphore::new(setup.workers + 2)), RateLimiter::keyed(Quota::per_minute(options.rate)));
    let app = Arc::new(App { service: Service::start(setup)?, options, limiter, heavy });
    app.service.take_over(|owner| app.options.access.could_be(owner))?;
    let routes = router(&app)?.into_make_service_with_connect_info::<SocketAddr>();
    let served = runtime.block_on(async {
        let (mut terminate, mut interrupt) =
            (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        announce(&app.options.access.url(listener.local_addr()?));
        tokio::spawn(keep_up(Arc::clone(&app)));
        let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
        let serving = tokio::spawn(
            axum::serve(listener, routes).with_graceful_shutdown(async { _ = stopped.await }).into_future(),
        );
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
        app.service.pool.close();
        drop(stop);
        // A client that never finishes its request must not hold the process.
        _ = tokio::time::timeout(Duration::from_secs(3), serving).await;
        Ok(())
    });
    app.service.pool.drain(app.options.drain);
    runtime.shutdown_timeout(Duration::from_secs(1));
    served.map_err(failed)
}

fn address(Options { host, port, access, .. }: &Options) -> Result<SocketAddr, Error> {
    let found = (host.trim_matches(['[', ']']), *port).to_socket_addrs().ok().and_then(|mut all| all.next());
    let address = found.ok_or_else(|| Error::BadHost(host.clone()))?;
    if access.is_local() && !address.ip().is_loopback() {
        return Err(Error::OpenToOthers(host.clone()));
    }
    Ok(address)
}

async fn keep_up(app: Arc<App>) {
    loop {
        let (owners, age, count) = (app.options.access.owners(), app.options.keep_for, app.options.keep_runs);
        if let Err(fault) =
            app.service.call(move |it| Ok(it.runs.prune(owners, Some(age), Some(count))?)).await
        {
            eprintln!("Old runs could not be removed: {fault}");
        }
        app.limiter.retain_recent();
        tokio::time::sleep(Duration::from_secs(60)).await;
    }
}

fn router(app: &Arc<App>) -> Result<Router, Error> {
    let api = OpenApiRouter::with_openapi(<Description as utoipa::OpenApi>::openapi())
        .routes(routes!(catalog::health))
        .routes(routes!(catalog::config))
        .routes(routes!(catalog::examples))
        .routes(routes!(catalog::rules))
        .routes(routes!(catalog::plugins))
        .routes(routes!(catalog::projects))
        .routes(routes!(catalog::index, catalog::index_status))
        .routes(routes!(catalog::search))
        .routes(routes!(catalog::ask))
        .routes(routes!(runs::create, runs::list))
        .routes(routes!(runs::read))
        .routes(routes!(runs::cancel))
        .routes(routes!(runs::go_on))
        .routes(routes!(runs::report))
        .routes(routes!(runs::report_json))
        .routes(routes!(runs::patch))
        .routes(routes!(runs::attempt))
        .routes(routes!(runs::approvals))
        .routes(routes!(runs::answer))
        .routes(routes!(events::page))
        .routes(routes!(events::stream));
    let (router, description) = api.split_for_parts();
    let description = completed(description);
    let mut router = router
        .route("/openapi.json", get(async move || Json(description.clone())))
        .merge(dashboard::routes())
        .fallback(async || {
            Problem::new(StatusCode::NOT_FOUND, "there is no such route; /openapi.json lists them")
        })
        .method_not_allowed_fallback(async || {
            Problem::new(StatusCode::METHOD_NOT_ALLOWED, "this route does not take that method")
        })
        .layer(middleware::from_fn_with_state(Arc::clone(app), access::admit));
    if !app.options.cors_origins.is_empty() {
        let origin = |text: &String| {
            let is_origin = text.split_once("://").is_some_and(|(_, host)| !host.contains(['/', '*']));
            let invalid = || Error::BadOrigin(text.clone());
            HeaderValue::from_str(text).ok().filter(|_| is_origin).ok_or_else(invalid)
        };
        let origins = app.options.cors_origins.iter().map(origin).collect::<Result<Vec<_>, _>>()?;
        let cors = CorsLayer::new().allow_origin(origins).allow_methods([Method::GET, Method::POST]);
        router = router.layer(
            cors.allow_headers([header::AUTHORIZATION, header::CONTENT_TYPE])
                .expose_headers([header::RETRY_AFTER]),
        );
    }
    Ok(router.layer(middleware::map_response(access::harden)).with_state(Arc::clone(app)))
}

const REFUSALS: [(u16, &str); 7] = [
    (401, "The key or token is missing or wrong."),
    (403, "A foreign origin, or a model on a server with none."),
    (404, "There is no such project, or no such run of yours."),
    (409, "The present state does not allow it."),
    (422, "The request is invalid."),
    (429, "The rate limit. It comes with Retry-After."),
    (503, "The queue is full. It comes with Retry-After."),
];
const BODY_REFUSALS: [(u16, &str); 5] = [
    (400, "The body broke off."),
    (408, "The body took too long."),
    (413, "The body is over 64 KB."),
    (415, "The body is not sent as JSON."),
    (502, "The model's provider failed."),
];

/// Adds what holds for every route.
fn completed(mut api: OpenApi) -> OpenApi {
    let problem = Content::new(Some(Ref::from_schema_name("Problem")));
    for operation in api.paths.paths.values_mut().flat_map(|it| [&mut it.get, &mut it.post]).flatten() {
        let refusals = REFUSALS.iter().chain(operation.request_body.iter().flat_map(|_| &BODY_REFUSALS));
        for (status, meaning) in refusals {
            let response =
                ResponseBuilder::new().description(*meaning).content("application/json", problem.clone());
            operation.responses.responses.insert(status.to_string(), response.build().into());
        }
    }
    api.components
        .get_or_insert_default()
        .add_security_scheme("key", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    api.security = Some(vec![SecurityRequirement::new("key", [""; 0]), SecurityRequirement::default()]);
    api.info.license = None;
    api
}
