(** Chapter 25: freezing the ReLUs.

    Once it is decided how each comparison comes out, the steps of
    [Ch12_Steps.v] make a circuit. The signs of these circuits, over all the
    ways to decide, determine the sign of the true result. *)
From Coq Require Import Classical_Prop.
From Lemmaformer Require Export Ch25_SignPatterns Ch12_Capacity.

Section Freeze.
(** In the case e the unknowns are [theta e]. The sign of z − y is wanted. *)
Context {E : Type} (theta : E -> list R) (y z : E -> R).

Definition value_after (c : circuit) (a : list R) : operand -> R :=
  operand_value a (gate_results c a).

(** After the circuit c, some operand equals f in all the [cases] that are
    left. *)
Definition at_hand (cases : E -> Prop) (c : circuit) : knowledge := fun p f =>
  exists u, (forall e, cases e -> value_after c (theta e) u = f e) /\
    (p = true -> forall a, 0 < value_after c a u).

(** The circuits have the same signs in the cases e and e'. *)
Definition look_alike (circuits : list circuit) (e e' : E) : Prop :=
  forall c, In c circuits ->
    sign_of (circuit_value c (theta e)) = sign_of (circuit_value c (theta e')).

(** Fewer than 2^(t+1) circuits, each within the limits T and Q, settle it. *)
Definition settled (T Q : nat) (cases : E -> Prop) (t : nat) : Prop :=
  exists circuits, (length circuits < 2 ^ S t)%nat /\
    (forall c, In c circuits -> circuit_within T Q c) /\
    forall e e', cases e -> cases e' -> look_alike circuits e e' ->
      sign_of (z e - y e) = sign_of (z e' - y e').

Lemma at_hand_later cases c g :
  grows (at_hand cases c) (at_hand cases (g :: c)).
Proof.
  intros p f (u & holds).
  exists (match u with Earlier k => Earlier (S k) | _ => u end).
  now destruct u.
Qed.

Lemma at_hand_fewer (cases cases' : E -> Prop) c p f f' : at_hand cases c p f ->
  (forall e, cases' e -> cases e /\ f e = f' e) -> at_hand cases' c p f'.
Proof.
  intros (u & holds & positive) fewer.
  exists u.
  split; [|exact positive].
  intros e [left <-]%fewer.
  auto.
Qed.

(** One more step gives the circuit that says how a comparison comes out. *)
Lemma comparing_circuit T Q cases c u v :
  at_hand cases c false u -> at_hand cases c false v ->
  circuit_within T Q c -> (length c < T)%nat ->
  exists c', circuit_within T Q c' /\
    forall e, cases e -> circuit_value c' (theta e) = v e - u e.
Proof.
  intros (a & is_u & _) (b & is_v & _) (safe & _ & few) short.
  exists (Difference_of b a :: c).
  split; [now repeat split|].
  intros e left.
  now rewrite <- is_u, <- is_v.
Qed.

Lemma settled_by_cases T Q cases c t u v :
  at_hand cases c false u -> at_hand cases c false v ->
  circuit_within T Q c -> (length c < T)%nat ->
  settled T Q (fun e => cases e /\ u e < v e) t ->
  settled T Q (fun e => cases e /\ v e <= u e) t -> settled T Q cases (S t).
Proof.
  intros Ku Kv within short (less & few & small & settle)
    (more & few' & small' & settle').
  destruct (comparing_circuit T Q cases c u v) as (test & fits & value); auto.
  exists (test :: less ++ more).
  split; [|split].
  - cbn [length].
    rewrite app_length, (Nat.pow_succ_r' 2 (S t)).
    lia.
  - intros c' [<-|[old|old]%in_app_or]; auto.
  - intros e e' left left' alike.
    pose proof (alike test (in_eq _ _)) as same.
    rewrite !value in same by assumption.
    unfold sign_of in same.
    do 2 destruct Rlt_dec in same; try discriminate;
      [apply settle|apply settle'];
      try (split; [assumption|lra]); intros c' member; apply alike;
        auto with datatypes.
Qed.

Theorem steps_to_circuits T Q K t q :
  takes (fun K => K false y /\ K false z) K t q ->
  forall cases c, grows K (at_hand cases c) -> never_divides_by_zero c ->
  (length c + t < T)%nat -> (exponentials c + q <= Q)%nat ->
    settled T Q cases t.
Proof.
  induction 1 as [K done|K x p f t q step _ IH];
    intros cases c known safe short few.
  all: assert (within : circuit_within T Q c) by (repeat split;
    [exact safe|lia..]).
  - destruct (done _ known) as [Ky Kz].
    destruct (comparing_circuit T Q cases c y z) as (test & fits & value); auto;
      [lia|].
    exists [test].
    split; [cbn; lia|].
    split; [now intros ? [<-|[]]|].
    intros e e' left left' alike.
    rewrite <- !value by assumption.
    apply alike, in_eq.
  - (* A step of arithmetic joins the circuit. *)
    assert (compute : forall g, never_divides_by_zero (g :: c) ->
      exponentials (g :: c) = (x + exponentials c)%nat ->
      (forall e, cases e -> gate_value (value_after c (theta e)) g = f e) ->
      (p = true -> forall a, 0 < gate_value (value_after c a) g) ->
        settled T Q cases (S t)).
    { intros g safe' count holds positive.
      destruct (IH (at_hand cases (g :: c))) with (cases := cases) (c := g :: c)
        as (circuits & number & rest); auto using at_hand_later;
        [now exists (Earlier 0)|cbn [length]; lia|lia|].
      exists circuits.
      split; [rewrite Nat.pow_succ_r'; lia|exact rest]. }
    (* Once a comparison is set, its result is one of its operands. *)
    assert (choose : forall (test : E -> Prop) u, at_hand cases c p u ->
      (forall e, test e -> u e = f e) -> settled T Q (fun e => cases e /\
        test e) t).
    { intros test u Ku chosen.
      apply (IH (at_hand (fun e => cases e /\ test e) c)) with (c := c); auto;
        try lia.
      - intros p' f' old%known.
        apply (at_hand_fewer _ _ _ _ _ _ old).
        tauto.
      - apply (at_hand_fewer _ _ _ _ _ _ Ku).
        intros e [].
        auto. }
    apply (one_step_grows _ (at_hand cases c)) in step; [clear IH|exact known].
    destruct step
      as [p u v Ku Kv|p u v Ku Kv|u v Ku Kv|u Ku|u v Ku Kv|u v Ku Kv].
    1-4: destruct Ku as (a & is_u & positive).
    1-3: destruct Kv as (b & is_v & positive').
    + apply (compute (Sum_of a b)); try easy; cbn [gate_value].
      * intros e left.
        now rewrite is_u, is_v.
      * auto using Rplus_lt_0_compat.
    + apply (compute (Product_of a b)); try easy; cbn [gate_value].
      * intros e left.
        now rewrite is_u, is_v.
      * auto using Rmult_lt_0_compat.
    + apply (compute (Quotient_of a b)); try easy; cbn [gate_value].
      * split; [exact safe|].
        intros ? ? point [= <- <-].
        now apply Rgt_not_eq, positive'.
      * intros e left.
        now rewrite is_u, is_v.
    + apply (compute (Exp_of a)); try easy; cbn [gate_value].
      * intros e left.
        now rewrite is_u.
      * auto using exp_pos.
    + apply (settled_by_cases T Q _ c _ u v Ku Kv within); [lia| |].
      * apply (choose _ v Kv).
        intros e less.
        rewrite Rmax_right; lra.
      * apply (choose _ u Ku).
        intros e more.
        rewrite Rmax_left; lra.
    + apply (settled_by_cases T Q _ c _ u v Ku Kv within); [lia| |].
      * apply (choose _ u Ku).
        intros e less.
        rewrite Rmin_left; lra.
      * apply (choose _ v Kv).
        intros e more.
        rewrite Rmin_right; lra.
Qed.
End Freeze.

(** [forward_steps], for sizes that are not written as successors. *)
Lemma forward_pass_steps {E} d L H m D W (K : @knowledge E) soft g X :
  (1 <= d)%nat -> (1 <= L)%nat -> (1 <= m)%nat -> (1 <= W)%nat ->
  (forall e, transformers H m D W (g e)) ->
  has_list K (fun e => all_weights d L (g e)) (parameter_count d L H m D W) ->
  K false (fun _ => 0) -> has_table false L d X K ->
  (forall b h, (b < D)%nat -> (h < H)%nat -> soft b h = false ->
     K true (fun _ => 1) /\
     forall e, equal_scores d (head_at (block_at (g e) b) h)) ->
  takes (has_table false L d (fun e => forward d L (g e) (X e))) K
    (operation_count d L H m D W)
    (add_up D (fun b => add_up H (fun h => if soft b h then L * L else 0)%nat)).
Proof.
  intros Hd HL Hm HW.
  destruct d, L, m, W; try lia.
  apply forward_steps.
  Qed.

(** * Counting patterns *)

(** The members of P have at most B different labels. *)
Definition few_labels {X Y} (P : X -> Prop) (label : X -> Y) (B : R) : Prop :=
  exists labels, INR (length labels) <= B /\ forall x, P x ->
    In (label x) labels.

(** A label that another determines takes no more values. *)
Lemma labels_determined {X Y Y'} (P : X -> Prop) (label : X -> Y) (label' :
  X -> Y') B :
  few_labels P label B ->
  (forall x x', P x -> P x' -> label x = label x' -> label' x = label' x') ->
  few_labels P label' B.
Proof.
  intros (labels & few & all) determines.
  enough (exists labels', (length labels' <= length labels)%nat /\
    forall x, P x -> In (label x) labels -> In (label' x) labels')
    as (labels' & fewer%le_INR & all') by (exists labels'; split; [lra|auto]).
  clear few all.
  induction labels as [|w labels (rest & fewer & all)]; [now exists []|].
  destruct (classic (exists x, P x /\ label x = w)) as [(x & Px & <-)|unused].
  - exists (label' x :: rest).
    split; [cbn; lia|].
    intros x' Px' [same|old]; cbn; auto.
  - exists rest.
    split; [cbn; lia|].
    intros x Px [same|old]; [exfalso|]; eauto.
Qed.

Lemma labels_by_kind {X Y A} (P : X -> Prop) (label : X -> Y) (kind :
  X -> A) kinds B :
  (forall x, P x -> In (kind x) kinds) ->
  (forall a, few_labels (fun x => P x /\ kind x = a) label B) ->
  few_labels P label (INR (length kinds) * B).
Proof.
  intros sorted each.
  enough (few_labels (fun x => P x /\ In (kind x) kinds)
    label (INR (length kinds) * B))
    as (labels & few & all) by (exists labels; auto).
  clear sorted.
  induction kinds as [|a kinds (rest & few & all)].
  - exists [].
    split; [cbn; lra|easy].
  - destruct (each a) as (first & few' & all').
    exists (first ++ rest).
    split.
    + cbn [length].
      rewrite app_length, plus_INR, S_INR.
      lra.
    + intros x [Px [same|later]]; apply in_or_app; auto.
Qed.

(** To shatter n points takes 2^n patterns. *)
Lemma all_patterns_count n : forall patterns : list (list bool),
  (forall s, In (map s (seq 0 n)) patterns) -> 2 ^ n <= INR (length patterns).
Proof.
  induction n as [|n IH]; intros patterns all.
  - apply (le_INR 1).
    specialize (all (fun _ => true)).
    destruct patterns; [easy|cbn; lia].
  - pose (after b :=
      map (@tl bool) (filter (fun w => Bool.eqb (hd true w) b) patterns)).
    assert (half : forall b, 2 ^ n <= INR (length (after b))).
    { intros b.
      apply IH.
      intros s.
      specialize (all (fun a => match a with O => b | S a => s a end)).
      cbn [seq map] in all.
      rewrite <- seq_shift, map_map in all.
      apply (in_map (@tl bool) _ (b :: map s (seq 0 n))), filter_In.
      split; [exact all|apply Bool.eqb_reflx]. }
    replace (length patterns)
      with (length (after true) + length (after false))%nat.
    + rewrite plus_INR.
      pose proof (half true).
      pose proof (half false).
      cbn [pow].
      lra.
    + unfold after.
      rewrite !map_length.
      clear.
      induction patterns as [|w l IH]; cbn; [|destruct (hd true w); cbn]; lia.
Qed.

Lemma shattering_needs_labels {X} (P : X -> Prop) (answer :
  X -> nat -> bool) n B :
  (forall s, exists x, P x /\ forall a, (a < n)%nat -> answer x a = s a) ->
  few_labels P (fun x => map (answer x) (seq 0 n)) B -> 2 ^ n <= B.
Proof.
  intros shattered (patterns & few & all).
  eapply Rle_trans; [|exact few].
  apply all_patterns_count.
  intros s.
  destruct (shattered s) as (x & Px & fits).
  rewrite <- (map_ext_in (answer x)); [auto|].
  intros a Ha%in_range.
  auto.
Qed.
