//! A repository that the `git` program makes, untouched by the machine's own settings.

use std::process::Command;

use crate::support::*;

impl Scratch {
    /// Runs `git` in the folder `repo`, and gives its output without the last line break.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let mut command = Command::new("git");
        command.current_dir(self.path("repo")).args(args);
        self.hide_git_settings(&mut command);
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.com");
            command.env(format!("GIT_{role}_DATE"), "2026-03-02T09:15:00Z");
        }
        Run::of(&mut command, b"").expect(0, "").stdout.trim_end_matches('\n').to_owned()
    }

    /// Such as `core.autocrlf`, which Git for Windows turns on. `record` runs git too.
    pub fn hide_git_settings(&self, command: &mut Command) {
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CONFIG_GLOBAL", self.path("no-config"));
    }

    /// A scratch folder with an empty repository in `repo`, on the branch `main`.
    pub fn with_repo(object_format: &str) -> Self {
        let scratch = Self::new();
        std::fs::create_dir(scratch.path("repo")).unwrap();
        scratch.git(&["init", "-q", "-b", "main", "--object-format", object_format]);
        // Newer gits repack in the background, while a test reads or removes the objects.
        scratch.git(&["config", "maintenance.auto", "false"]);
        scratch
    }

    /// Writes these files in the repository, commits all that has changed, and gives the hash.
    pub fn commit(&self, subject: &str, files: &[(&str, &str)]) -> String {
        files.iter().for_each(|(name, text)| _ = self.write(&format!("repo/{name}"), text));
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", subject]);
        self.git(&["rev-parse", "HEAD"])
    }
}
