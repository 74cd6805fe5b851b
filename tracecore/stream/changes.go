package stream

// Changes is what a session contributed, up to the commit of the git record.
type Changes struct {
	Commits []CommitRef `json:"commits"` // oldest first
	Code    CodeChanges `json:"code_changes"`
}

// CommitRef names one commit of a session.
type CommitRef struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
}

// LineCounts are net lines. Unknown lines count for neither side.
type LineCounts struct {
	Added        int `json:"lines_added"`
	Removed      int `json:"lines_removed"`
	AIAdded      int `json:"ai_lines_added"`
	AIRemoved    int `json:"ai_lines_removed"`
	HumanAdded   int `json:"human_lines_added"`
	HumanRemoved int `json:"human_lines_removed"`
}

// CodeChanges is the code_changes member of Chainloop's document.
type CodeChanges struct {
	FilesModified int `json:"files_modified"`
	FilesCreated  int `json:"files_created"`
	FilesDeleted  int `json:"files_deleted"`
	LineCounts
	GeneratedAdded   int          `json:"ai_generated_lines_added"`
	GeneratedRemoved int          `json:"ai_generated_lines_removed"`
	Files            []FileChange `json:"files,omitempty"`
}

// FileChange is a session's share of one file.
type FileChange struct {
	Path   string `json:"path"`
	Status string `json:"status"` // created, modified or deleted
	LineCounts
	Attribution string      `json:"attribution,omitempty"` // ai or human
	Sessions    []string    `json:"session_ids,omitempty"`
	Ranges      []LineRange `json:"line_ranges,omitempty"`
}

// LineRange is a run of lines of one owner, 1-based and inclusive.
type LineRange struct {
	Start       int    `json:"start"`
	End         int    `json:"end"`
	Attribution string `json:"attribution"`
}
