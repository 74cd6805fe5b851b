package config

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/trace/trace/tracecore/files"
)

// Parse reads the content of a config file.
func Parse(data []byte) (Config, error) {
	root, err := parseMapping(data)
	if err != nil {
		return Config{}, err
	}
	var config Config
	seen := map[string]bool{}
	for i := 0; i+1 < len(root.Content); i += 2 {
		key := root.Content[i]
		value := root.Content[i+1]
		if seen[key.Value] {
			return Config{}, fmt.Errorf("line %d: %s is set twice: keep one", key.Line, key.Value)
		}
		seen[key.Value] = true
		if err := config.set(key.Value, value); err != nil {
			return Config{}, fmt.Errorf("line %d: %s %w", key.Line, key.Value, err)
		}
	}
	if config.Storage == "" && config.Project != "" {
		config.Storage = ControlPlane
	}
	return config, nil
}

func parseMapping(data []byte) (*yaml.Node, error) {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) || !utf8.Valid(data) {
		return nil, errors.New("the file is not UTF-8 text: save it as UTF-8")
	}
	var document yaml.Node
	if err := yaml.Unmarshal(files.TrimBOM(data), &document); err != nil {
		text := strings.TrimPrefix(err.Error(), "yaml: ")
		if !strings.HasPrefix(text, "line ") {
			text = "line 1: " + text // The parser leaves out the first line's number.
		}
		return nil, errors.New(text)
	}
	if len(document.Content) == 0 || document.Content[0].Tag == "!!null" {
		return &yaml.Node{}, nil
	}
	root := document.Content[0]
	if root.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("line %d: expected lines of the form `key: value`", root.Line)
	}
	return root, nil
}

// setters maps each of our keys to the function that reads its value.
func (c *Config) setters() map[string]func(string) error {
	text := func(field *string) func(string) error {
		return func(value string) error { *field = value; return nil }
	}
	flag := func(field *bool, when bool) func(string) error {
		return func(value string) error {
			on, err := parseBool(value)
			*field = on == when
			return err
		}
	}
	return map[string]func(string) error{
		KeyVersion:        checkVersion,
		KeyOrganization:   text(&c.Organization),
		KeyProject:        text(&c.Project),
		KeyProjectVersion: text(&c.ProjectVersion),
		KeyWorkflow:       text(&c.Workflow),
		KeyContract:       text(&c.Contract),
		KeyPath:           text(&c.TracePath),
		KeyStorage:        c.setStorage,
		KeyShare:          c.setShare,
		KeyShareRefs:      c.setShareRefs,
		KeyRequired:       flag(&c.Required, true),
		KeyOldRequired:    flag(&c.Required, true),
		KeyShareTotals:    flag(&c.ShareTotals, true),
		KeyLessons:        flag(&c.Lessons, true),
		KeyTrailer:        flag(&c.Trailer, true),
		KeySpecs:          flag(&c.NoSpecPrompts, false),
	}
}

func (c *Config) set(key string, value *yaml.Node) error {
	setters := c.setters()
	set, ours := setters[key]
	if !ours {
		// A mistyped traceStorage beside a project name would mean uploading.
		for known := range setters {
			if strings.HasPrefix(known, "trace") && looseKey(known) == looseKey(key) {
				return fmt.Errorf("is not a key: write %s", known)
			}
		}
		return nil
	}
	if value.Kind == yaml.AliasNode {
		value = value.Alias
	}
	switch {
	case value.Kind != yaml.ScalarNode:
		return errors.New("must be a single value")
	case value.Tag == "!!null":
		return nil
	}
	return set(strings.TrimSpace(value.Value))
}

func looseKey(key string) string {
	return strings.Map(func(r rune) rune {
		if r < 'a' || r > 'z' {
			return -1
		}
		return r
	}, strings.ToLower(key))
}

func checkVersion(value string) error {
	if number, err := strconv.Atoi(value); err != nil || number < 1 || number > Version {
		return fmt.Errorf("is %q, and this release reads up to %d: upgrade Trace", value, Version)
	}
	return nil
}

func (c *Config) setStorage(value string) error {
	c.Storage = Storage(strings.ToUpper(strings.ReplaceAll(value, "-", "_")))
	if c.Storage != Local && c.Storage != ControlPlane {
		return fmt.Errorf("is %q: write %s or %s", value, Local, ControlPlane)
	}
	return nil
}

func (c *Config) setShare(value string) error {
	c.Share = Share(strings.ToLower(value))
	switch c.Share {
	case "none":
		c.Share = ShareNothing
	case ShareNothing, ShareAttribution, ShareEvidence:
	default:
		return fmt.Errorf("is %q: write %s, %s or none", value, ShareAttribution, ShareEvidence)
	}
	return nil
}

func parseBool(value string) (bool, error) {
	switch strings.ToLower(value) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("is %q: write true or false", value)
}
