//! A web server on a free loopback port, whose answers the test decides.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

#[derive(Clone, Debug)]
pub struct Asked {
    pub method: String,
    /// With its query.
    pub path: String,
    pub body: Vec<u8>,
    headers: Vec<(String, String)>,
}

impl Asked {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }
}

/// Its body ends where the connection does, so its length is not known beforehand.
pub struct Answer {
    head: String,
    body: Vec<u8>,
}

impl Answer {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { head: format!("HTTP/1.1 {status} -\r\nConnection: close\r\n"), body: body.into() }
    }

    pub fn header(self, name: &str, value: &str) -> Self {
        Self { head: format!("{}{name}: {value}\r\n", self.head), ..self }
    }

    /// The file under `folder` that is asked for.
    pub fn file(folder: &Path, asked: &Asked) -> Self {
        let path = asked.path.split('?').next().unwrap().trim_start_matches('/');
        fs::read(folder.join(path)).map_or_else(|_| Self::new(404, ""), |bytes| Self::new(200, bytes))
    }
}

/// It stops when it is dropped.
pub struct Server {
    /// The scheme, host and port.
    pub url: String,
    address: SocketAddr,
    asked: Arc<Mutex<Vec<Asked>>>,
}

impl Server {
    pub fn http(answer: impl FnMut(&Asked) -> Answer + Send + 'static) -> Self {
        Self::start(None, answer)
    }

    /// Also returns its certificate, for SSL_CERT_FILE. Servers with the same `folder` share it.
    pub fn https(folder: &Path, answer: impl FnMut(&Asked) -> Answer + Send + 'static) -> (Self, PathBuf) {
        let certificate = folder.join("tls.pem");
        if !certificate.exists() {
            certify(folder);
        }
        let chain = vec![CertificateDer::from_pem_file(&certificate).unwrap()];
        let key = PrivateKeyDer::from_pem_file(folder.join("tls.key")).unwrap();
        #[allow(deprecated, reason = "it picks the one provider that is built")]
        let config = ServerConfig::builder().with_no_client_auth().with_single_cert(chain, key).unwrap();
        (Self::start(Some(Arc::new(config)), answer), certificate)
    }

    fn start(
        tls: Option<Arc<ServerConfig>>,
        mut answer: impl FnMut(&Asked) -> Answer + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let url = format!("{}://{address}", if tls.is_some() { "https" } else { "http" });
        let asked = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::downgrade(&asked);
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let Some(log) = log.upgrade() else { break };
                let answer = |asked: &Asked| {
                    log.lock().unwrap().push(asked.clone());
                    answer(asked)
                };
                // A client may hang up, as it does on a certificate that it does not trust.
                let _ = match &tls {
                    None => serve(&mut stream, answer),
                    Some(tls) => {
                        let mut stream =
                            StreamOwned::new(ServerConnection::new(tls.clone()).unwrap(), stream);
                        serve(&mut stream, answer).and_then(|()| {
                            stream.conn.send_close_notify();
                            stream.flush()
                        })
                    }
                };
            }
        });
        Self { url, address, asked }
    }

    /// Every request so far.
    pub fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // The thread ends at the first connection after its log is gone.
        self.asked = Arc::default();
        let _ = TcpStream::connect(self.address);
    }
}

fn certify(folder: &Path) {
    let arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=tests \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE \
        -keyout tls.key -out tls.pem";
    let made = Command::new("openssl").args(arguments.split_whitespace()).current_dir(folder).output();
    let made = made.expect("openssl is missing; `apt-get install openssl`");
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
}

fn serve(stream: &mut (impl Read + Write), answer: impl FnOnce(&Asked) -> Answer) -> io::Result<()> {
    let mut reader = BufReader::new(&mut *stream);
    let head: Vec<_> = (&mut reader).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let mut words = head.iter().take(1).flat_map(|line| line.split(' ')).map(String::from);
    let (Some(method), Some(path)) = (words.next(), words.next()) else { return Ok(()) };
    let headers = head.iter().filter_map(|line| line.split_once(": "));
    let headers = headers.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
    let mut asked = Asked { method, path, body: Vec::new(), headers };
    let length = asked.header("content-length").map_or(0, |length| length.parse().unwrap());
    reader.take(length).read_to_end(&mut asked.body)?;
    let Answer { head, body } = answer(&asked);
    stream.write_all(&[head.as_bytes(), b"\r\n", &body].concat())
}
