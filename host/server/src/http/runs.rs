//! The routes for runs and their approvals.

use std::time::Duration;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use recoat_runs::{Artifact, Filter, Kind, Status};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};

use super::Shared;
use super::access::Owner;
use super::problem::{Body, Named, Params, Problem};
use crate::fault::Fault;
use crate::service::{Order, Run};

type Caller = Extension<Owner>;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(super) struct Wait {
    /// Hold the answer for up to this many seconds, until the run ends or needs approval.
    #[param(maximum = 255)]
    wait: Option<u8>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(super) struct Listing {
    #[param(value_type = Option<String>)]
    kind: Option<Kind>,
    #[param(value_type = Option<String>)]
    status: Option<Status>,
    /// Only runs with a lower `number`.
    before: Option<i64>,
    /// 50 by default.
    #[param(maximum = 255)]
    limit: Option<u8>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(super) struct Step {
    /// Its place in the result's `upgrade.steps`. The first, 0, by default.
    #[param(maximum = 65535)]
    step: Option<u16>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct RunList {
    runs: Vec<Run>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Decision {
    approve: bool,
}

impl Wait {
    fn time(&self) -> Duration {
        Duration::from_secs(self.wait.unwrap_or(0).into())
    }
}

/// 200 once the run is at rest, and otherwise 202.
async fn progress(app: &Shared, owner: &str, id: &str, wait: &Wait) -> Result<Response, Problem> {
    let (run, is_at_rest) = app.service.wait(owner, id, wait.time()).await?;
    let status = if is_at_rest { StatusCode::OK } else { StatusCode::ACCEPTED };
    Ok((status, [(header::LOCATION, format!("/api/runs/{}", run.id))], Json(run)).into_response())
}

/// Start a run
///
/// Its change waits for approval. An upgrade installs packages only if the server was started with `--install`.
#[utoipa::path(post, path = "/api/runs", tag = "Runs", params(Wait), request_body = Order,
    responses((status = 202, description = "It is queued or running.", body = Run), (status = 200, description = "It has come to rest.", body = Run)))]
pub(super) async fn create(
    app: Shared,
    Extension(Owner(owner)): Caller,
    Params(wait): Params<Wait>,
    Body(order): Body<Order>,
) -> Result<Response, Problem> {
    let caller = owner.clone();
    progress(&app, &owner, &app.service.call(move |it| it.submit(&caller, &order)).await?, &wait).await
}

/// List your runs, the newest first
#[utoipa::path(get, path = "/api/runs", tag = "Runs", params(Listing), responses((status = 200, description = "The runs.", body = RunList)))]
pub(super) async fn list(
    app: Shared,
    Extension(Owner(owner)): Caller,
    Params(Listing { kind, status, before, limit }): Params<Listing>,
) -> Result<Json<RunList>, Problem> {
    let filter = Filter { owner: Some(owner), kind, status, before, limit: None };
    Ok(Json(RunList { runs: app.service.call(move |it| it.list(filter, limit.unwrap_or(50).into())).await? }))
}

/// Read a run, with its result
#[utoipa::path(get, path = "/api/runs/{id}", tag = "Runs", params(("id" = String, Path), Wait), responses((status = 200, description = "The run.", body = Run)))]
pub(super) async fn read(
    app: Shared,
    Extension(Owner(owner)): Caller,
    Named(id): Named,
    Params(wait): Params<Wait>,
) -> Result<Json<Run>, Problem> {
    Ok(Json(app.service.wait(&owner, &id, wait.time()).await?.0))
}

/// Cancel a run
///
/// A queued or waiting run ends at once, and a running one soon.
#[utoipa::path(post, path = "/api/runs/{id}/cancel", tag = "Runs", params(("id" = String, Path)), responses((status = 200, description = "The run.", body = Run)))]
pub(super) async fn cancel(
    app: Shared,
    Extension(Owner(owner)): Caller,
    Named(id): Named,
) -> Result<Json<Run>, Problem> {
    let cancelled = app.service.call(move |service| {
        let run = service.runs.cancel(&service.own(&owner, &id)?.id)?;
        service.pool.forget(&run.id);
        service.read(&owner, &run.id)
    });
    Ok(Json(cancelled.await?))
}

/// Continue a run
///
/// One whose approval has its answer goes on. One that failed, or was interrupted or cancelled, is repeated
/// under a new id.
#[utoipa::path(post, path = "/api/runs/{id}/continue", tag = "Runs", params(("id" = String, Path), Wait),
    responses((status = 202, description = "It is queued or running.", body = Run), (status = 200, description = "It has come to rest.", body = Run)))]
pub(super) async fn go_on(
    app: Shared,
    Extension(Owner(owner)): Caller,
    Named(id): Named,
    Params(wait): Params<Wait>,
) -> Result<Response, Problem> {
    let caller = owner.clone();
    progress(&app, &owner, &app.service.call(move |it| it.go_on(&caller, &id)).await?, &wait).await
}

async fn artifact(
    app: Shared,
    owner: String,
    id: String,
    which: Artifact,
    kind: &'static str,
) -> Result<Response, Problem> {
    let bytes = app.service.call(move |service| {
        let found = service.runs.artifact(&service.own(&owner, &id)?.id, which)?;
        found.ok_or_else(|| Fault::NotFound(format!("the run {id} has no {}", which.name())))
    });
    Ok(([(header::CONTENT_TYPE, kind)], bytes.await?).into_response())
}

/// Read a run's report
#[utoipa::path(get, path = "/api/runs/{id}/report.md", tag = "Runs", params(("id" = String, Path)), responses((status = 200, description = "Markdown.", content_type = "text/markdown", body = String)))]
pub(super) async fn report(
    app: Shared,
    Extension(Owner(owner)): Caller,
    Named(id): Named,
) -> Result<Response, Problem> {
    artifact(app, owner, id, Artifact::Markdown, "text/markdown; charset=utf-8").await
}

/// Read a run's report as JSON
#[utoipa::path(get, path = "/api/runs/{id}/report.json", tag = "Runs", params(("id" = String, Path)), responses((status = 200, description = "As `recoat migrate --format json`, or `audit` for an audit.", body = Object)))]
pub(super) async fn report_json(
    app: Shared,
    Extension(Owner(owner)): Caller,
    Named(id): Named,
) -> Result<Response, Problem> {
    artifact(app, owner, id, Artifact::Json, "application/json").await
}

/// Read a run's patch
#[utoipa::path(get, path = "/api/runs/{id}/patch.diff", tag = "Runs", params(("id" = String, Path)), responses((status = 200, description = "For `git apply`.", content_type = "text/x-diff", body = String)))]
pub(super) async fn patch(
    app: Shared,
    Extension(Owner(owner)): Caller,
    Named(id): Named,
) -> Result<Response, Problem> {
    artifact(app, owner, id, Artifact::Patch, "text/x-diff").await
}

/// Read the best attempt at an upgrade that did not end green
///
/// It applies after the run's own patch. No approval writes it to the project.
#[utoipa::path(get, path = "/api/runs/{id}/attempt.diff", tag = "Runs", params(("id" = String, Path), Step), responses((status = 200, description = "For `git apply`.", content_type = "text/x-diff", body = String)))]
pub(super) async fn attempt(
    app: Shared,
    Extension(Owner(owner)): Caller,
    Named(id): Named,
    Params(Step { step }): Params<Step>,
) -> Result<Response, Problem> {
    let step = step.unwrap_or(0);
    let bytes = app.service.call(move |service| {
        let found = service.runs.attempt(&service.own(&owner, &id)?.id, step.into())?;
        found.ok_or_else(|| Fault::NotFound(format!("the run {id} has no attempt for step {step}")))
    });
    Ok(([(header::CONTENT_TYPE, "text/x-diff")], bytes.await?).into_response())
}

/// List what a run has asked for
#[utoipa::path(get, path = "/api/runs/{id}/approvals", tag = "Approvals", params(("id" = String, Path)), responses((status = 200, description = "`approvals`, the oldest first.", body = Object)))]
pub(super) async fn approvals(
    app: Shared,
    Extension(Owner(owner)): Caller,
    Named(id): Named,
) -> Result<Json<Value>, Problem> {
    Ok(Json(
        json!({ "approvals": app.service.call(move |it| Ok(it.runs.approvals(&it.own(&owner, &id)?.id)?)).await? }),
    ))
}

/// Approve or reject
///
/// The id is an approval's, or a run's for the one that it has open. An approval that has lapsed gets a 409.
#[utoipa::path(post, path = "/api/approvals/{id}", tag = "Approvals", params(("id" = String, Path), Wait), request_body = Decision,
    responses((status = 200, description = "The run, at rest.", body = Run), (status = 202, description = "The run goes on.", body = Run)))]
pub(super) async fn answer(
    app: Shared,
    Extension(Owner(owner)): Caller,
    Named(id): Named,
    Params(wait): Params<Wait>,
    Body(Decision { approve }): Body<Decision>,
) -> Result<Response, Problem> {
    let caller = owner.clone();
    progress(
        &app,
        &owner,
        &app.service.call(move |it| it.resolve(&caller, &id, approve, "API")).await?,
        &wait,
    )
    .await
}
