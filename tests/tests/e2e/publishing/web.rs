//! Fetching over HTTP, and the client beneath it.

use std::io::Read;

use recoat_net::{Client, Error, Method, Request};
use recoat_tests::server::{Answer, Server};

use super::{RULES, adds, author, fetch, refusal, run_with, sign};

fn request(method: Method, url: &str) -> Request {
    Request::new(method, url.parse().unwrap())
}

#[test]
fn a_file_comes_with_the_signature_beside_it() {
    let project = author();
    let root = project.root();
    let server = Server::http(move |asked| Answer::file(&root, asked));
    let source = format!("{}/dist/team.yml?raw=true", server.url);
    assert_eq!(fetch(&source).signature, None);
    let key = sign(&project);
    let fetched = fetch(&source);
    assert_eq!((fetched.file_name.as_str(), fetched.resolved.to_string()), ("team.yml", source));
    key.verify(RULES.as_bytes(), &fetched.signature.unwrap()).unwrap();

    project.write("page.yml", "\n<!DOCTYPE html><title>Sign in</title>");
    for (path, reason) in [("absent.wasm", "404"), ("page.yml", "web page"), ("team", "git+https")] {
        assert!(refusal(&format!("{}/{path}", server.url)).contains(reason), "{path}");
    }
}

#[test]
fn https_needs_a_trusted_certificate_and_is_never_left() {
    let project = author();
    let plain = Server::http(|_| Answer::new(200, RULES));
    let (root, elsewhere) = (project.root(), format!("{}/team.yml", plain.url));
    let (server, certificate) = Server::https(project.outside(), move |asked| match asked.path.as_str() {
        "/moved.yml" => Answer::new(302, "").header("Location", &elsewhere),
        _ => Answer::file(&root, asked),
    });
    let source = format!("{}/dist/team.yml", server.url);
    assert!(refusal(&source).contains("SSL_CERT_FILE"));
    let variables = [("SSL_CERT_FILE", certificate.as_os_str()), ("HTTPS_PROXY", plain.url.as_ref())];
    adds(&source, &variables);
    let moved = format!("{}/moved.yml", server.url);
    run_with(&project, &["plugin", "add", &moved, "--yes"], &variables).exits(2).says("not https");
    assert!(plain.asked().is_empty(), "neither the redirect nor the proxy is used");
}

#[test]
fn a_busy_server_is_asked_again_a_few_times() {
    let mut statuses = [429, 503, 200].into_iter();
    let server = Server::http(move |asked| {
        Answer::new(statuses.next().unwrap_or(500), asked.body.clone()).header("Retry-After", "0")
    });
    let post = request(Method::POST, &server.url).body("question");
    let mut streamed = String::new();
    Client::default().send(&post).unwrap().read_to_string(&mut streamed).unwrap();
    assert_eq!((streamed.as_str(), server.asked().len()), ("question", 3));
    assert_eq!(Client::default().send(&post).unwrap().status(), 500);
    assert_eq!(server.asked().len(), 3 + 4);
}

#[test]
fn a_redirect_takes_no_secret_to_another_origin() {
    let other = Server::http(|_| Answer::new(200, "four"));
    let elsewhere = other.url.clone();
    let server = Server::http(move |asked| {
        let location = match asked.path.as_str() {
            "/" => "/next",
            "/next" => &elsewhere,
            _ => "/loop",
        };
        Answer::new(307, "").header("Location", location)
    });
    let send = |request: Request| Client::default().send(&request.header("x-api-key", "hunter2").unwrap());
    let get = || send(request(Method::GET, &server.url)).unwrap();
    assert_eq!(get().bytes(4).unwrap(), b"four");
    assert!(matches!(get().bytes(3), Err(Error::TooLarge { .. })));
    assert!(matches!(send(request(Method::POST, &server.url).body("code")), Err(Error::Redirect { .. })));
    assert!(server.asked().iter().all(|asked| asked.header("x-api-key").is_some()));
    assert!(other.asked().iter().all(|asked| asked.method == "GET" && asked.header("x-api-key").is_none()));

    let secret = format!("{}/loop?key=hunter2", server.url.replace("//", "//me:hunter2@"));
    let message = send(request(Method::GET, &secret)).err().unwrap().to_string();
    assert_eq!(message, format!("{}/loop redirects more than 10 times", server.url));
}
