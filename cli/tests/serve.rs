//! `serve`, with the real llc 22. Each test starts a server of its own.

mod harness;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::thread;

use harness::{SUM, command, folder, lanescope};
use lanescope_protocol::llc::{Ask, Compilation, Job, Letter, Reply, Rival};
use tempfile::TempDir;

fn main() {
    harness::run(harness::named![
        only_the_page_with_the_token_is_served,
        only_the_sites_files_are_served,
        no_flag_names_a_file_or_loads_code,
        inline_assembly_reads_no_file,
        ir_gives_the_whole_pipeline_and_an_error_its_line,
        a_crash_a_bad_function_and_a_hang_are_findings,
        an_unknown_cpu_is_told,
        endless_output_is_cut_off,
        a_later_request_ends_a_hang,
        a_rival_is_compared_step_by_step,
        a_rebuild_is_noticed,
        what_cannot_be_served_is_named,
    ]);
}

const DPP: &str = include_str!("files/dpp.mir");
const PAGE: &str = "<title>Lanescope</title>";

struct Server {
    process: Child,
    host: String,
    token: String,
    /// It has the site, and `secret` beside that.
    folder: TempDir,
}

impl Server {
    fn start(words: &str) -> Self {
        let (folder, path) = folder(&[("secret", "the password"), ("site/index.html", PAGE)]);
        let mut serve = command(&format!("serve --port 0 --site {path}/site {words}"));
        let mut process = serve.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address =
            BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (host, token) = address.trim_start_matches("http://").split_once("/?token=").unwrap();
        Self { process, host: host.into(), token: token.into(), folder }
    }

    /// The status and the whole response. An HTTP client would mend what these tests get wrong.
    fn send(&self, request: &str, headers: &[&str], body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let (headers, length) = (headers.join("\r\n"), body.len());
        write!(stream, "{request} HTTP/1.0\r\n{headers}\r\nContent-Length: {length}\r\n\r\n{body}")
            .unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        (response.split(' ').nth(1).unwrap().parse().unwrap(), response)
    }

    fn credentials(&self) -> [String; 2] {
        [format!("Host: {}", self.host), format!("Authorization: Bearer {}", self.token)]
    }

    fn ask(&self, serial: u32, ask: Ask) -> Result<Reply, String> {
        let [host, token] = self.credentials();
        let (status, response) = self.send("POST /llc", &[&host, &token], &letter(serial, ask));
        let (_, body) = response.split_once("\r\n\r\n").unwrap();
        if status == 200 { Ok(serde_json::from_str(body).unwrap()) } else { Err(body.into()) }
    }

    fn run(&self, job: Job) -> Result<Compilation, String> {
        match self.ask(1, Ask::Run(job))? {
            Reply::Ran(compilation) => Ok(*compilation),
            other => panic!("{other:?}"),
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn letter(serial: u32, ask: Ask) -> String {
    serde_json::to_string(&Letter { tab: 7, serial, ask }).unwrap()
}

fn job(source: &str, flags: &str) -> Job {
    Job { source: source.into(), flags: flags.into(), ..Job::default() }
}

fn passes(compilation: &Compilation) -> Vec<&str> {
    compilation.functions[0].steps.iter().map(|step| &*step.pass).collect()
}

fn only_the_page_with_the_token_is_served() {
    let server = Server::start("--llc llc-22");
    let ([host, token], body) = (server.credentials(), letter(1, Ask::Run(job(SUM, ""))));
    let (name, port) = server.host.split_once(':').unwrap();
    assert_eq!((name, server.token.len()), ("127.0.0.1", 32));
    let (own, other_host) =
        (format!("Origin: http://{}", server.host), format!("Host: other.test:{port}"));
    let rebound = format!("Origin: http://other.test:{port}");
    let cases: [(&[&str], u16); 10] = [
        (&[&host, &token, &own], 200),
        (&[&host, &token, "Origin: https://other.test"], 403),
        (&[&host, &token, "Origin: http://127.0.0.1:1"], 403),
        (&[&host, &token, "Origin: null"], 403),
        (&[&other_host, &token, &rebound], 403),
        (&["Host: 127.0.0.1:1", &token], 403),
        (&[&token], 403),
        (&[&host, &own], 401),
        (&[&host, &own, "Authorization: Bearer "], 401),
        (&[&host, &own, &format!("Authorization: Bearer {}", "0".repeat(32))], 401),
    ];
    for (headers, status) in cases {
        assert_eq!(server.send("POST /llc", headers, &body).0, status, "{headers:?}");
    }
    assert_eq!(server.send("GET /", &[&other_host], "").0, 403);
    let (status, preflight) =
        server.send("OPTIONS /llc", &[&host, "Origin: https://other.test"], "");
    assert!(status == 405 && !preflight.contains("Access-Control"), "{preflight}");
    assert_eq!(server.send("POST /llc", &[&host, &token], "{").0, 400);
    assert_ne!(Server::start("--llc llc-22").token, server.token);
}

fn only_the_sites_files_are_served() {
    let server = Server::start("--llc llc-22");
    let [host, _] = server.credentials();
    let (status, page) = server.send("GET /?embed", &[&host], "");
    assert!(status == 200 && page.ends_with(PAGE) && page.contains("frame-ancestors 'self'"));
    assert!(!page.contains(&server.token));
    let whole = format!("/{}/secret", server.folder.path().display());
    for path in ["/../secret", "/%2e%2e/secret", "/..\\secret", "/./../secret", &whole, "/llc"] {
        assert_eq!(server.send(&format!("GET {path}"), &[&host], "").0, 404, "{path}");
    }
}

fn no_flag_names_a_file_or_loads_code() {
    let server = Server::start("--llc llc-22");
    let named = server.folder.path().join("named");
    let flags = [
        "-o ",
        "-o=",
        "-o",
        "-load=",
        "--load ",
        "-load-pass-plugin=",
        "@",
        "",
        "-info-output-file=",
        "-pass-remarks-output=",
        "-split-dwarf-output=",
        "-basic-block-sections=",
        "-O2 > ",
        "-O2; touch ",
    ];
    for flag in flags.map(|flag| format!("-time-passes {flag}{}", named.display())) {
        assert!(server.run(job(SUM, &flag)).is_err(), "{flag}");
        // A RUN line's own output and redirections are dropped.
        let outcome = server.run(job(&format!("; RUN: llc {flag} %s\n{SUM}"), ""));
        assert!(!outcome.is_ok_and(|it| it.command.contains("named")), "{flag}");
        assert!(!named.exists(), "{flag}");
    }
    for flag in
        ["-passes=insert-gcov-profiling", "-run-pass=dot-machine-cfg", "-view-isel-dags", "'"]
    {
        assert!(server.run(job(SUM, flag)).is_err(), "{flag}");
    }
    server.run(job(SUM, &format!("'-mcpu=$(touch {})'", named.display()))).unwrap();
    assert!(!named.exists());
}

fn inline_assembly_reads_no_file() {
    let server = Server::start("--llc llc-22");
    let secret = server.folder.path().join("secret");
    let source = format!("{SUM}module asm \".include \\22{}\\22\"\n", secret.display());
    assert_eq!(server.run(job(&source, "-no-integrated-as=0")).unwrap().failure, None);
}

fn ir_gives_the_whole_pipeline_and_an_error_its_line() {
    let server = Server::start("--llc llc-22");
    assert!(passes(&server.run(job(SUM, "")).unwrap()).contains(&"virtregrewriter"));
    let failure = server.run(job(&SUM.replace("add", "odd"), "")).unwrap().failure.unwrap();
    assert_eq!((failure.is_finding, failure.line), (false, Some(2)));
    assert_eq!(failure.message, "`llc-22` refuses: expected instruction opcode");

    let listed = server.ask(2, Ask::Passes { llc: 0, triple: "amdgcn".into() });
    let Ok(Reply::Passes(listed)) = listed else { panic!("{listed:?}") };
    for name in ["si-fold-operands", "regallocfast", "legalizer"] {
        assert!(listed.iter().any(|pass| pass.name == name), "{name}");
    }
}

fn a_crash_a_bad_function_and_a_hang_are_findings() {
    let server = Server::start("--llc ./llc-unreliable --timeout 5");
    let unallocated = "---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    \
        %0:gr32 = MOV32ri 1\n    $eax = COPY %0\n    RET 0, $eax\n...\n";
    for (source, flags, words) in [
        (&*SUM.replace("@sum", "@crashes"), "", "crashes: llc ends with signal"),
        (&*SUM.replace("@sum", "@hangs"), "", "hangs: llc does not finish in 5 s"),
        (unallocated, "-mtriple=x86_64 -run-pass=postrapseudos", "`postrapseudos`"),
    ] {
        let failure = server.run(job(source, flags)).unwrap().failure.unwrap();
        assert!(failure.is_finding && failure.message.contains(words), "{failure:?}");
    }
}

fn an_unknown_cpu_is_told() {
    let server = Server::start("--llc llc-22");
    for source in [SUM, DPP] {
        let warning = server.run(job(source, "-mattr=+nosuch")).unwrap().warning.unwrap();
        assert!(warning.starts_with("'+nosuch' is not a recognized"), "{warning}");
    }
}

fn endless_output_is_cut_off() {
    let server = Server::start("--llc ./llc-unreliable");
    let failure = server.run(job(&SUM.replace("@sum", "@babbles"), "")).unwrap().failure.unwrap();
    assert!(failure.message.contains("llc prints more than"), "{failure:?}");
}

fn a_later_request_ends_a_hang() {
    let server = Server::start("--llc ./llc-unreliable --timeout 500");
    thread::scope(|scope| {
        let hang = scope.spawn(|| server.ask(1, Ask::Run(job(&SUM.replace("@sum", "@hangs"), ""))));
        while !hang.is_finished() {
            server.ask(2, Ask::Stop).unwrap();
            thread::sleep(std::time::Duration::from_millis(100));
        }
        assert_eq!(hang.join().unwrap(), Ok(Reply::Stopped));
    });
}

fn a_rival_is_compared_step_by_step() {
    let server = Server::start("--llc llc-22 --llc ./llc-without-cse");
    let against = |rival| server.run(Job { rival: Some(rival), ..job(DPP, "") }).unwrap();
    let other = against(Rival::Llc(1));
    assert_eq!(
        passes(&other),
        ["dead-mi-elimination", "machine-cse", "machine-cse of ./llc-without-cse"]
    );
    let shown = &other.sides[0][other.start.step];
    let sums = |mir: &str| mir.matches("V_ADD_U32_dpp").count();
    assert_eq!(
        [&shown.before, &shown.after, &shown.rival.as_ref().unwrap().1].map(|it| sums(it)),
        [2, 1, 2]
    );

    let ours = against(Rival::Lanescope).comparison.unwrap();
    assert!(
        ours.contains("gives the same MIR") && ours.contains("no pass `machine-cse`"),
        "{ours}"
    );
}

fn a_rebuild_is_noticed() {
    let (folder, path) = folder(&[]);
    let install = |script: &str| {
        let files = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/files");
        let _ = std::fs::remove_file(folder.path().join("llc"));
        let link = std::process::Command::new("ln")
            .args(["-s", &format!("{files}/{script}"), &format!("{path}/llc")])
            .status();
        assert!(link.unwrap().success());
    };
    install("llc-unreliable");
    let server = Server::start(&format!("--llc {path}/llc"));
    let has_merged = || server.run(job(DPP, "")).map(|it| it.functions[0].steps[1].has_changed);
    let status = server.ask(0, Ask::Status);
    assert_eq!((has_merged(), &server.ask(0, Ask::Status)), (Ok(true), &status));
    install("missing");
    assert!(has_merged().unwrap_err().contains("cannot run"));
    install("llc-without-cse");
    assert_ne!(server.ask(0, Ask::Status), status);
    assert_eq!(has_merged(), Ok(false));
}

fn what_cannot_be_served_is_named() {
    let server = Server::start("--llc llc-22");
    let (site, (_, port)) =
        (server.folder.path().join("site"), server.host.split_once(':').unwrap());
    for (words, message) in [
        ("--llc ./missing", "cannot run ./missing"),
        ("--llc true", "true is not an llc"),
        ("--llc llc-22", "there is no site to serve; unpack"),
        ("--site .", ". is not Lanescope's site"),
        ("--llc llc-22 -O2", "`serve` has no `-O2`"),
        (&format!("--site {} --port {port}", site.display()), "choose another with `--port`"),
    ] {
        let (status, _, errors) = lanescope(&format!("serve {words}"));
        assert!(status == 2 && errors.contains(message), "{words}: {errors}");
    }
}
