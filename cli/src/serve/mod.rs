//! `lanescope serve`: the site, and the user's llc for the page to run.

mod compile;
mod guard;
mod runner;
mod site;

use std::io::Read;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::thread;

use lanescope_core::{LlcFlags, MAX_INPUT_BYTES};
use lanescope_protocol::llc::{PATH, TOKEN_QUERY};
use tiny_http::{Header, Method, Request, Response, Server};

use self::guard::Guard;
use self::runner::Runner;
use self::site::Site;
use crate::Outcome;
use crate::input::unusable;
use crate::llc::LimitArguments;

#[derive(clap::Args)]
pub struct Arguments {
    /// An llc for the page to run. Give two to compare them
    #[arg(long, value_name = "PATH")]
    llc: Vec<PathBuf>,
    /// The built site; by default `site` beside this program, or else `dist`
    #[arg(long, value_name = "DIR")]
    site: Option<PathBuf>,
    /// On 127.0.0.1; 0 takes any that is free
    #[arg(long, value_name = "N", default_value_t = 8080)]
    port: u16,
    /// Opens the page in the browser
    #[arg(long)]
    open: bool,
    #[command(flatten)]
    limits: LimitArguments,
}

/// An HTTP status, and a sentence for the user.
struct Refusal(u16, String);

/// A media type, and the bytes.
type Content = (&'static str, Vec<u8>);

const HEADERS: [(&str, &str); 4] = [
    ("Cache-Control", "no-cache"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    // Another site could otherwise frame the page, and trick the user into the click that runs llc.
    ("Content-Security-Policy", "frame-ancestors 'self'"),
];

struct Service {
    guard: Guard,
    site: Site,
    runner: Runner,
}

pub fn execute(arguments: &Arguments, flags: &LlcFlags) -> Outcome {
    let is_flag = |word: &&String| word.starts_with('-');
    if let Some(flag) = flags.written.iter().find(is_flag) {
        return Err(unusable(format!("`serve` has no `{flag}`; llc's flags go in the page")));
    }
    let tables = flags.settings.tables.as_ref();
    let runner =
        Runner::open(&arguments.llc, arguments.limits.limits(), tables).map_err(unusable)?;
    let site = Site::find(arguments.site.as_deref()).map_err(unusable)?;
    let server = Server::http((Ipv4Addr::LOCALHOST, arguments.port)).map_err(|error| {
        let port = arguments.port;
        unusable(format!("cannot listen on port {port}: {error}; choose another with `--port`"))
    })?;
    let port = server.server_addr().to_ip().map_or(arguments.port, |address| address.port());
    let service = Service { guard: Guard::new(port).map_err(unusable)?, site, runner };

    let mut address = format!("http://127.0.0.1:{port}/");
    if !arguments.llc.is_empty() {
        address += &format!("{TOKEN_QUERY}{}", service.guard.token());
        eprintln!("Whoever has this address can run your llc. Ctrl-C stops the server.");
    }
    println!("{address}");
    if arguments.open && open::that_detached(&address).is_err() {
        eprintln!("No browser could be started: open that address in one.");
    }
    thread::scope(|scope| {
        for request in server.incoming_requests() {
            scope.spawn(|| service.respond(request));
        }
    });
    Ok(())
}

impl Service {
    fn respond(&self, mut request: Request) {
        let (status, (media_type, body)) = match self.answer(&mut request) {
            Ok(content) => (200, content),
            Err(Refusal(status, reason)) => (status, ("text/plain; charset=utf-8", reason.into())),
        };
        let mut response = Response::from_data(body).with_status_code(status);
        for (name, value) in HEADERS.into_iter().chain([("Content-Type", media_type)]) {
            response.add_header(Header::from_bytes(name, value).expect("they are ASCII"));
        }
        // The page may have gone.
        let _ = request.respond(response);
    }

    fn answer(&self, request: &mut Request) -> Result<Content, Refusal> {
        self.guard.admit_host(request)?;
        let path = request.url().split('?').next().unwrap_or_default();
        match request.method() {
            Method::Get | Method::Head => self.site.file(path),
            Method::Post if path == PATH => {
                self.guard.admit_caller(request)?;
                let letter = serde_json::from_slice(&body_of(request)?).map_err(|error| {
                    Refusal(400, format!("the page and the server are not of one release: {error}"))
                })?;
                let reply = self.runner.answer(letter).map_err(|reason| Refusal(422, reason))?;
                Ok(("application/json", serde_json::to_vec(&reply).expect("a reply is plain data")))
            }
            _ => Err(Refusal(405, "the server does not take this request".into())),
        }
    }
}

fn body_of(request: &mut Request) -> Result<Vec<u8>, Refusal> {
    let mut body = Vec::new();
    match request.as_reader().take(MAX_INPUT_BYTES as u64 + 1).read_to_end(&mut body) {
        Ok(bytes) if bytes <= MAX_INPUT_BYTES => Ok(body),
        Ok(_) => Err(Refusal(413, format!("the source is over {} MB", MAX_INPUT_BYTES >> 20))),
        Err(error) => Err(Refusal(400, format!("the request is cut off: {error}"))),
    }
}
