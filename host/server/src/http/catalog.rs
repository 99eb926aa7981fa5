//! The routes that describe the server, and those that index and search its projects.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};

use super::problem::{Body, Named, Params, Problem};
use super::{Access, App, Shared};
use crate::fault::Fault;
use crate::service::Service;

type Reply = Result<Json<Value>, Problem>;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(super) struct Within {
    /// Include what this project pins and configures.
    project: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(super) struct Indexing {
    /// Index only the keywords, with no model and no download.
    no_embed: Option<bool>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(super) struct Search {
    /// A question, or any words.
    q: String,
    /// 10 by default.
    #[param(maximum = 255)]
    limit: Option<u8>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Question {
    question: String,
}

impl App {
    async fn heavily(&self, work: impl FnOnce(&Service) -> Result<Value, Fault> + Send + 'static) -> Reply {
        let turn =
            tokio::time::timeout(Duration::from_secs(5), Arc::clone(&self.heavy).acquire_owned()).await;
        let turn = turn.map_err(|_| Fault::Busy("the server is busy; try again soon".into()))?;
        // The turn goes with the work, which outlasts a caller that hangs up.
        Ok(Json(self.service.call(move |service| work(service).inspect(|_| drop(turn))).await?))
    }
}

/// Tell whether the server is up
#[utoipa::path(get, path = "/healthz", tag = "Server", responses((status = 200, description = "It is. No key is needed.", body = Object)))]
pub(super) async fn health() -> Json<Value> {
    Json(json!({ "status": "ok" }))
}

/// Read the server's mode and limits
#[utoipa::path(get, path = "/api/config", tag = "Server", responses((status = 200, description = "It holds no secret or path.", body = Object)))]
pub(super) async fn config(app: Shared) -> Reply {
    let (options, setup) = (&app.options, &app.service.setup);
    let mode = match options.access {
        Access::Token(_) => "token",
        Access::Dev => "dev",
        Access::Keys(_) => "keys",
        Access::Demo => "demo",
    };
    Ok(Json(json!({
        "version": env!("CARGO_PKG_VERSION"),
        "mode": mode,
        "has_model": app.service.call(|it| Ok(it.model().is_ok_and(|it| it.is_some()))).await?,
        "projects": Vec::from_iter(setup.projects.keys()),
        "may_install": setup.flags.user.install,
        "workers": setup.workers,
        "queue": setup.queue,
        "requests_per_minute": options.rate,
        "keep_runs": options.keep_runs,
        "keep_seconds": options.keep_for.as_secs(),
    })))
}

/// List the packaged examples
#[utoipa::path(get, path = "/api/examples", tag = "Server", responses((status = 200, description = "`examples`, each with a `name`, a `summary`, `needs_install` and `is_upgrade`.", body = Object)))]
pub(super) async fn examples() -> Json<Value> {
    Json(json!({ "examples": recoat_engine::examples::all() }))
}

/// List the rules
#[utoipa::path(get, path = "/api/rules", tag = "Server", params(Within), responses((status = 200, description = "As `recoat rules --format json`.", body = Object)))]
pub(super) async fn rules(app: Shared, Params(Within { project }): Params<Within>) -> Reply {
    app.heavily(move |it| {
        Ok(json!({ "schema": 1, "rules": it.workspace_of(project.as_deref())?.rules.described() }))
    })
    .await
}

/// List the plugins, with their grants and pins
#[utoipa::path(get, path = "/api/plugins", tag = "Server", params(Within), responses((status = 200, description = "`plugins` and `policies`.", body = Object)))]
pub(super) async fn plugins(app: Shared, Params(Within { project }): Params<Within>) -> Reply {
    app.heavily(move |it| Ok(it.workspace_of(project.as_deref())?.rules.described_plugins())).await
}

/// List the registered projects
#[utoipa::path(get, path = "/api/projects", tag = "Projects", responses((status = 200, description = "`projects`, each with its index's status.", body = Object)))]
pub(super) async fn projects(app: Shared) -> Reply {
    let all = app
        .service
        .call(|it| it.setup.projects.keys().map(|name| it.index_status(name)).collect::<Result<Vec<_>, _>>());
    Ok(Json(json!({ "projects": all.await? })))
}

/// Index a project
#[utoipa::path(post, path = "/api/projects/{name}/index", tag = "Projects", params(("name" = String, Path), Indexing), responses((status = 202, description = "Its status.", body = Object)))]
pub(super) async fn index(
    app: Shared,
    Named(name): Named,
    Params(Indexing { no_embed }): Params<Indexing>,
) -> Result<(StatusCode, Json<Value>), Problem> {
    let status = app
        .service
        .call(move |it| it.index(&name, no_embed.unwrap_or(false)).and_then(|()| it.index_status(&name)));
    Ok((StatusCode::ACCEPTED, Json(status.await?)))
}

/// Read the status of a project's index
#[utoipa::path(get, path = "/api/projects/{name}/index", tag = "Projects", params(("name" = String, Path)), responses((status = 200, description = "`status` is absent, indexing, ready or failed.", body = Object)))]
pub(super) async fn index_status(app: Shared, Named(name): Named) -> Reply {
    Ok(Json(app.service.call(move |it| it.index_status(&name)).await?))
}

/// Search a project
#[utoipa::path(get, path = "/api/projects/{name}/search", tag = "Projects", params(("name" = String, Path), Search), responses((status = 200, description = "As `recoat search --format json`.", body = Object)))]
pub(super) async fn search(
    app: Shared,
    Named(name): Named,
    Params(Search { q, limit }): Params<Search>,
) -> Reply {
    app.heavily(move |it| Ok(json!(it.search(&name, &q, limit)?))).await
}

/// Ask about a project
#[utoipa::path(post, path = "/api/projects/{name}/ask", tag = "Projects", params(("name" = String, Path)), request_body = Question, responses((status = 200, description = "As `recoat ask --format json`.", body = Object)))]
pub(super) async fn ask(
    app: Shared,
    Named(name): Named,
    Body(Question { question }): Body<Question>,
) -> Reply {
    app.heavily(move |it| Ok(json!(it.ask(&name, &question)?))).await
}
